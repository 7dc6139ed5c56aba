package dev.tideway.copy;

import java.util.List;

/** A request to work on some rows of the ledger. It may come twice, late or never. */
public record CopyTask(String name, String run, List<String> ranges) {}

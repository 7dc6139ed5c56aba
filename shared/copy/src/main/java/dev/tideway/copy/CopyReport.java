package dev.tideway.copy;

import java.util.List;
import java.util.Map;

/**
 * How a run ended.
 *
 * @param tables the counts by source table
 * @param failures what is unfinished, and why
 */
public record CopyReport(
    String run,
    CopyProgress.State state,
    long read,
    long written,
    long filtered,
    long rejected,
    Map<String, Counts> tables,
    List<String> failures,
    String deadLetterDirectory) {}

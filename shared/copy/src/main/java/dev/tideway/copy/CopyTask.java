package dev.tideway.copy;

import dev.tideway.core.NewerFormatException;
import java.util.List;

/** A request to work on some rows of the ledger. It may come twice, late or never. */
public record CopyTask(int format, String name, String run, List<String> ranges) {
  private static final int VERSION = 1;

  CopyTask(String name, String run, List<String> ranges) {
    this(VERSION, name, run, ranges);
  }

  /** The ledger sends a refused task's ranges out again. */
  public void refuseIfNewer() {
    NewerFormatException.refuse("This task", format, VERSION);
  }
}

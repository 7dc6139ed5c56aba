package dev.tideway.copy;

/**
 * A small summary of a run.
 *
 * @param rowsDone with {@code rowsExpected}, an estimate of how far the run is; first passes count
 *     here
 * @param waitSeconds how long a caller may sleep before it advances again
 * @param trouble why some range is being tried again; empty when none is
 */
public record CopyProgress(
    State state, Counts counts, long rowsDone, long rowsExpected, int waitSeconds, String trouble) {
  /** Whether there is more to do. */
  public enum State {
    RUNNING,
    DONE,
    /** All that is left has failed, or waits for something that has. */
    STALLED
  }
}

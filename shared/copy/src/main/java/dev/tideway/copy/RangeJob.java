package dev.tideway.copy;

/** Work other than copying that is spread over ranges in the same way. */
public interface RangeJob {
  /** Ends by completing the assignment, unless that has said to stop. */
  void work(Assignment assignment);
}

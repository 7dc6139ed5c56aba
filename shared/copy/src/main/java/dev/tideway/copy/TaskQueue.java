package dev.tideway.copy;

/** Carries tasks to a {@link CopyWorker}. */
public interface TaskQueue {
  /** Returns once the queue has the task. */
  void enqueue(CopyTask task);

  /** How many tasks its workers can have at once. */
  default int capacity() {
    return Integer.MAX_VALUE;
  }
}

package dev.tideway.copy;

/** Carries tasks to a {@link CopyWorker}. */
public interface TaskQueue {
  /** Returns once the queue has the task. */
  void enqueue(CopyTask task);
}

package dev.tideway.tests.simulation;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;

/** Tasks that start after random delays, and so end in any order. */
final class SimulatedPool extends AbstractExecutorService {
  private final Node node;
  private int unfinished;
  private boolean shutDown;

  SimulatedPool(Node node) {
    this.node = node;
  }

  @Override
  protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
    return new FutureTask<>(task) {
      @Override
      public T get() throws InterruptedException, ExecutionException {
        node.await(this::isDone);
        return super.get();
      }
    };
  }

  @Override
  public void execute(Runnable task) {
    unfinished++;
    node.after(
        node.simulation.upTo(900),
        () -> {
          task.run();
          unfinished--;
        });
  }

  @Override
  public void shutdown() {
    shutDown = true;
  }

  @Override
  public List<Runnable> shutdownNow() {
    shutdown();
    return List.of();
  }

  @Override
  public boolean isShutdown() {
    return shutDown;
  }

  @Override
  public boolean isTerminated() {
    return shutDown && unfinished == 0;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) {
    node.await(this::isTerminated);
    return true;
  }
}

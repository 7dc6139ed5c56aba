package dev.tideway.tests.simulation;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Carries messages or tasks, each to be handled until it is acknowledged. It loses, repeats and
 * reorders.
 */
public final class Network<T> {
  private static final Duration ACKNOWLEDGE_DEADLINE = Duration.ofSeconds(3);

  private final Simulation simulation;
  private final Receiver<T> receiver;
  private final Map<String, Deque<T>> queues = new HashMap<>();

  /** Starts to handle a message. */
  public interface Receiver<T> {
    void receive(T message, Runnable acknowledge);
  }

  public Network(Simulation simulation, Receiver<T> receiver) {
    this.simulation = simulation;
    this.receiver = receiver;
  }

  /** Without faults, the messages of one key come one at a time, in order. */
  public void send(String key, T message) {
    if (simulation.strikes(Fault.DUPLICATE)) {
      sendLate(message);
    }
    if (simulation.strikes(Fault.REORDER)) {
      sendLate(message);
    } else if (!simulation.strikes(Fault.LOSS)) {
      Deque<T> queue = queues.computeIfAbsent(key, _ -> new ArrayDeque<>());
      queue.add(message);
      if (queue.size() == 1) {
        deliverFirst(queue);
      }
    }
  }

  private void sendLate(T message) {
    simulation.after(
        simulation.upTo(simulation.oneOf(500, 5000, 30_000)),
        () -> deliverFirst(new ArrayDeque<>(List.of(message))));
  }

  private void deliverFirst(Deque<T> queue) {
    if (!queue.isEmpty()) {
      deliverUntil(new AtomicBoolean(), queue);
    }
  }

  private void deliverUntil(AtomicBoolean acknowledged, Deque<T> queue) {
    if (!acknowledged.get()) {
      simulation.after(ACKNOWLEDGE_DEADLINE, () -> deliverUntil(acknowledged, queue));
      receiver.receive(
          queue.element(),
          () -> {
            if (!acknowledged.getAndSet(true)) {
              queue.remove();
              deliverFirst(queue);
            }
          });
    }
  }
}

package dev.tideway.tests.simulation;

import dev.tideway.core.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Runs events one at a time on a clock of its own, with all chance drawn from a seed.
 *
 * <p>Work that pauses keeps its thread, and another thread goes on with the events. Only one of
 * them ever runs, so the real classes interleave at any step, and the same way each time.
 */
public final class Simulation {
  public static final Instant START = Instant.parse("2031-04-09T00:00:00Z");

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(Threads.named("simulation"));
  private static final Duration STORM = Duration.ofSeconds(25);
  private static final Duration TIME_TO_HEAL = Duration.ofMinutes(20);
  private static final Duration DEADLOCK = Duration.ofMinutes(1);

  public final SplittableRandom random;

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparing(Event::at).thenComparingLong(Event::order));
  private final Map<Fault, Double> chances = new EnumMap<>(Fault.class);
  private final Set<Fault> struck = EnumSet.noneOf(Fault.class);
  private final List<Line> trace = new ArrayList<>();
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private Fault plannedFault;
  private long plannedStep = -1;
  private Instant now = START;
  private long scheduled;
  private long steps;
  private boolean over;
  private Throwable failure;

  /** Either a task to start, or paused work to wake. */
  private record Event(Instant at, long order, Runnable task, Semaphore paused) {}

  /** One line of the trace. */
  public record Line(Instant at, String who, String what) {
    @Override
    public String toString() {
      return "%9d ms  %s: %s".formatted(Duration.between(START, at).toMillis(), who, what);
    }
  }

  /** Unwinds the work of a process that has died. */
  static final class Killed extends Error {
    private static final long serialVersionUID = 1;

    Killed() {
      super(null, null, false, false);
    }
  }

  private Simulation(long seed) {
    this.random = new SplittableRandom(seed);
  }

  public static Simulation withRandomFaults(long seed) {
    Simulation simulation = new Simulation(seed);
    for (Fault fault : Fault.values()) {
      simulation.chances.put(fault, fault.chance * simulation.oneOf(0, 0, 1, 1, 3));
    }
    return simulation;
  }

  /** Its only fault meets whoever takes that step. Up to there, every such run is the same. */
  public static Simulation withOneFault(Fault fault, long step) {
    Simulation simulation = new Simulation(1);
    simulation.plannedFault = fault;
    simulation.plannedStep = step;
    return simulation;
  }

  public Instant now() {
    return now;
  }

  /** Whether the random faults are over. */
  public boolean isCalm() {
    return chances.isEmpty();
  }

  public boolean strikes(Fault fault) {
    Double chance = chances.get(fault);
    boolean planned = fault == plannedFault && steps == plannedStep;
    if (!planned && (chance == null || random.nextDouble() >= chance)) {
      return false;
    }
    struck.add(fault);
    note("fault", fault.name());
    return true;
  }

  public Set<Fault> struck() {
    return struck;
  }

  public List<Line> trace() {
    return trace;
  }

  public long steps() {
    return steps;
  }

  @SafeVarargs
  public final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  public Duration upTo(long millis) {
    return Duration.ofMillis(random.nextLong(millis + 1));
  }

  public void note(String who, String what) {
    trace.add(new Line(now, who, what));
  }

  void step(String who, String what) {
    note(who, what);
    steps++;
  }

  public void after(Duration delay, Runnable task) {
    events.add(new Event(now.plus(delay), scheduled++, task, null));
  }

  public void every(Duration interval, Runnable task) {
    after(
        interval,
        () -> {
          task.run();
          every(interval, task);
        });
  }

  /** Lets everything else run for a while. */
  void pause(Duration time) {
    if (!over) {
      Semaphore paused = new Semaphore(0);
      events.add(new Event(now.plus(time), scheduled++, null, paused));
      THREADS.execute(this::runEvents);
      paused.acquireUninterruptibly();
    }
    if (over) {
      throw new Killed();
    }
  }

  /** A broken invariant ends the run, whatever the code under test makes of exceptions. */
  public void require(boolean invariant, Supplier<String> otherwise) {
    if (!invariant) {
      fail(new AssertionError(otherwise.get()));
    }
  }

  void fail(Throwable cause) {
    if (!over) {
      failure = cause;
      over = true;
    }
  }

  public void end() {
    over = true;
  }

  /** Runs until {@link #end}, and throws if an invariant broke or the end did not come. */
  public void run() {
    after(STORM, chances::clear);
    after(STORM.plus(TIME_TO_HEAL), () -> require(false, () -> "The work never finished"));
    THREADS.execute(this::runEvents);
    if (!Threads.awaitDone(drained, DEADLOCK)) {
      throw new AssertionError("Some work paused in a monitor that other work needs");
    }
    if (failure != null) {
      throw new AssertionError(failure.getMessage(), failure);
    }
  }

  private void runEvents() {
    for (Event event = events.poll(); event != null; event = events.poll()) {
      now = event.at();
      if (event.paused() != null) {
        event.paused().release();
        return;
      }
      try {
        if (!over) {
          event.task().run();
        }
      } catch (Killed expected) {
        // Whoever cares has heard of the crash.
      } catch (RuntimeException | Error e) {
        fail(e);
      }
    }
    drained.complete(null);
  }
}

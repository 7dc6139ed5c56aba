package dev.tideway.tests.simulation;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import dev.tideway.core.OutageException;
import dev.tideway.core.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One simulated process. Each of its calls to the outside is two steps, at which it may fail, pause
 * or die.
 */
public final class Node implements Scheduler {
  private static final Duration POLL = Duration.ofMillis(50);

  public final Simulation simulation;

  private final String name;
  private final Duration clockError;
  private Runnable onCrash = () -> {};
  private Instant frozenUntil = Instant.MIN;
  private boolean dead;
  private boolean loopsShareMonitor;
  private boolean inMonitor;
  private int transactions;

  public Node(Simulation simulation, String name, Duration maxClockError) {
    this.simulation = simulation;
    this.name = name;
    this.clockError = simulation.upTo(2 * maxClockError.toMillis()).minus(maxClockError);
  }

  /** After a crash, a new process starts in its place. */
  public void restartBy(Runnable start) {
    onCrash = () -> simulation.after(simulation.upTo(2000), start);
  }

  /**
   * For a process whose loops take the monitor under which it writes metadata. A paused thread
   * keeps its monitors, so those loops wait for such writes, and do not pause themselves.
   */
  public void loopsShareMonitor() {
    loopsShareMonitor = true;
  }

  public boolean isDead() {
    return dead;
  }

  public <T> T ask(String what, Supplier<T> effect) {
    step(what, Fault.OUTAGE);
    T result = effect.get();
    step("reply", Fault.LOST_REPLY);
    return result;
  }

  public void tell(String what, Runnable effect) {
    var _ =
        ask(
            what,
            () -> {
              effect.run();
              return true;
            });
  }

  <T> T inTransaction(Supplier<T> work) {
    transactions++;
    try {
      return work.get();
    } finally {
      transactions--;
    }
  }

  public void step(String what, Fault failure) {
    requireAlive();
    simulation.step(name, what);
    if (simulation.strikes(Fault.CRASH)) {
      dead = true;
      onCrash.run();
      throw new Simulation.Killed();
    }
    if (!inMonitor && simulation.strikes(Fault.FREEZE)) {
      // The only fault of a run must outlast every lease.
      frozenUntil =
          simulation.now().plusSeconds(simulation.isCalm() ? 30 : simulation.random.nextInt(5, 40));
      sleep(Duration.ZERO);
    } else if (!inMonitor && simulation.strikes(Fault.DELAY)) {
      sleep(simulation.upTo(500));
    }
    if (simulation.strikes(failure)) {
      throw new OutageException("Simulated " + failure, null);
    }
  }

  public void sleep(Duration time) {
    simulation.pause(time);
    while (isFrozen()) {
      simulation.pause(untilThaw());
    }
    requireAlive();
  }

  public void await(BooleanSupplier condition) {
    for (Duration wait = POLL; !condition.getAsBoolean(); wait = wait.plus(POLL)) {
      sleep(wait);
    }
  }

  /** Not while the process is frozen, and never once it is dead. */
  public void after(Duration delay, Runnable task) {
    simulation.after(
        delay,
        () -> {
          if (isFrozen()) {
            after(untilThaw(), task);
          } else if (!dead) {
            task.run();
          }
        });
  }

  public boolean isFrozen() {
    return simulation.now().isBefore(frozenUntil);
  }

  /** Its threads wake in any order. */
  private Duration untilThaw() {
    return Duration.between(simulation.now(), frozenUntil).plus(simulation.upTo(5));
  }

  private void requireAlive() {
    if (dead) {
      throw new Simulation.Killed();
    }
  }

  @Override
  public Instant instant() {
    return simulation.now().plus(clockError);
  }

  @Override
  public Stopwatch stopwatch() {
    return Stopwatch.createStarted(
        new Ticker() {
          @Override
          public long read() {
            return Duration.between(Simulation.START, simulation.now()).toNanos();
          }
        });
  }

  @Override
  public String randomName() {
    return HexFormat.of().toHexDigits(simulation.random.nextLong());
  }

  @Override
  public ExecutorService pool(String unused) {
    return new SimulatedPool(this);
  }

  /** What a loop throws ends the simulation, so the result never completes. */
  @Override
  public Future<?> repeat(ExecutorService pool, Supplier<Duration> step) {
    repeatAfter(Duration.ZERO, pool, step);
    return new CompletableFuture<>();
  }

  private void repeatAfter(Duration pause, ExecutorService pool, Supplier<Duration> step) {
    after(
        (pause.isNegative() ? Duration.ZERO : pause).plus(simulation.upTo(400)),
        () -> {
          if (!pool.isShutdown()) {
            if (loopsShareMonitor) {
              repeatInMonitor(pool, step);
            } else {
              repeatAfter(step.get(), pool, step);
            }
          }
        });
  }

  private void repeatInMonitor(ExecutorService pool, Supplier<Duration> step) {
    inMonitor = true;
    try {
      repeatAfter(transactions > 0 ? POLL : step.get(), pool, step);
    } catch (OutageException e) {
      simulation.note(name, "a loop ends");
    } finally {
      inMonitor = false;
    }
  }

  @Override
  public <T> void forEachInParallel(Collection<T> items, Consumer<T> action) {
    items.forEach(action);
  }
}

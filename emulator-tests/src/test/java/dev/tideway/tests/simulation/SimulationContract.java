package dev.tideway.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What is asked of each job's simulation. {@code tideway.seeds} says how many seeds, and {@code
 * tideway.seed} names one.
 */
public abstract class SimulationContract {
  private static final int SEEDS = Integer.getInteger("tideway.seeds", 200);
  private static final int SEEDS_TO_CATCH_A_BUG = 500;
  private static final int LINES_SHOWN = 40;

  /** With no planted bug. */
  protected abstract SimulatedJob job(Simulation simulation);

  /** The faults that the job can meet. */
  protected abstract Set<Fault> faults();

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void theInvariantsHoldForEverySeed() {
    Long only = Long.getLong("tideway.seed");
    if (only != null) {
      run(Simulation.withRandomFaults(only), "Seed " + only, Integer.MAX_VALUE);
      return;
    }
    Set<Fault> struck = EnumSet.noneOf(Fault.class);
    for (long seed = 0; seed < SEEDS; seed++) {
      String name =
          "Seed %1$d (for its whole trace: mvn verify -pl emulator-tests -am -Dtest=%2$s -Dsurefire.failIfNoSpecifiedTests=false -Dtideway.seed=%1$d)"
              .formatted(seed, getClass().getSimpleName());
      struck.addAll(run(Simulation.withRandomFaults(seed), name, LINES_SHOWN).struck());
    }
    assertThat(struck).isEqualTo(faults());
  }

  @ParameterizedTest
  @EnumSource(names = {"CRASH", "FREEZE"})
  void theInvariantsHoldWithAFaultAtEveryStep(Fault fault) {
    long steps =
        run(Simulation.withOneFault(fault, -1), "The run without a fault", LINES_SHOWN).steps();
    assertThat(steps).isGreaterThan(100);
    for (long step = 1; step <= steps; step++) {
      run(Simulation.withOneFault(fault, step), fault + " at step " + step, LINES_SHOWN);
    }
  }

  @Test
  void aSeedAlwaysGivesTheSameTrace() {
    LongFunction<List<Simulation.Line>> trace =
        seed -> run(Simulation.withRandomFaults(seed), "Seed " + seed, LINES_SHOWN).trace();
    List<List<Simulation.Line>> first = LongStream.range(0, 10).mapToObj(trace).toList();

    assertThat(first)
        .doesNotHaveDuplicates()
        .isEqualTo(LongStream.range(0, 10).mapToObj(trace).toList());
  }

  /** The broken invariant, for the first seed that breaks one. */
  protected static String firstFailure(Function<Simulation, SimulatedJob> withBug) {
    for (long seed = 0; seed < SEEDS_TO_CATCH_A_BUG; seed++) {
      Simulation simulation = Simulation.withRandomFaults(seed);
      withBug.apply(simulation).start();
      try {
        simulation.run();
      } catch (AssertionError caught) {
        return caught.getMessage();
      }
    }
    return "No seed failed";
  }

  @CanIgnoreReturnValue
  private Simulation run(Simulation simulation, String name, int linesShown) {
    job(simulation).start();
    try {
      simulation.run();
      return simulation;
    } catch (AssertionError e) {
      List<Simulation.Line> trace = simulation.trace();
      throw new AssertionError(
          "%s failed: %s%n%s"
              .formatted(
                  name,
                  e.getMessage(),
                  Joiner.on('\n')
                      .join(trace.subList(Math.max(0, trace.size() - linesShown), trace.size()))),
          e.getCause());
    }
  }
}

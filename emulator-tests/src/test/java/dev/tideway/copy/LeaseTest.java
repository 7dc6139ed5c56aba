package dev.tideway.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.MemoryStore;
import dev.tideway.tests.simulation.Node;
import dev.tideway.tests.simulation.Simulation;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseTest {
  private static final Ledger LEDGER = new Ledger("run");

  private final Simulation simulation = Simulation.withOneFault(Fault.FREEZE, 1);
  private final MemoryStore store = new MemoryStore();

  private Lease lease(Node node, String id) {
    Range range =
        new Range(
            id,
            "t",
            "t",
            "",
            RangeCutter.whole(1, 0),
            Range.Tally.NONE,
            Claim.FREE.queued("the only slot", simulation.now()));
    store.update(transaction -> {
      transaction.put(
          LEDGER.openSteps(),
          "t",
          Ledger.StepState.waiting(Step.reading("t", Step.Pass.SOURCE_ROWS, 1, "")));
      transaction.put(LEDGER.ranges(), id, range);
    });
    node.loopsShareMonitor();
    return Lease.take(store, node, LEDGER, id).orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLeaseThatRanOutGoesOnOnlyIfItsSlotIsFree(boolean slotTaken) {
    Node frozen = new Node(simulation, "frozen", Duration.ZERO);
    AtomicBoolean renewed = new AtomicBoolean(slotTaken);
    simulation.after(
        Duration.ZERO,
        () -> {
          Lease lease = lease(frozen, "first");
          frozen.step("stand still", Fault.OUTAGE);
          renewed.set(catchThrowable(lease::renew) == null);
          simulation.end();
        });
    if (slotTaken) {
      simulation.after(
          Claim.LEASE.plusSeconds(1),
          () -> lease(new Node(simulation, "next", Duration.ZERO), "second"));
    }

    simulation.run();

    assertThat(renewed.get()).isEqualTo(!slotTaken);
  }
}

package dev.tideway.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.OutageException;
import dev.tideway.core.store.FileStore;
import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.MemoryFiles;
import dev.tideway.tests.simulation.Node;
import dev.tideway.tests.simulation.SimulatedJob;
import dev.tideway.tests.simulation.Simulation;
import dev.tideway.tests.simulation.SimulationContract;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class CopySimulationTest extends SimulationContract {
  @Override
  protected SimulatedJob job(Simulation simulation) {
    return new SimulatedCopy(simulation);
  }

  @Override
  protected Set<Fault> faults() {
    return EnumSet.complementOf(EnumSet.of(Fault.RESTORE));
  }

  @Test
  void catchesAFailedCommitThatPassesForDone() {
    String failure =
        firstFailure(simulation ->
            new SimulatedCopy(simulation) {
              @Override
              Consumer<List<CopyRow>> committer(Consumer<List<CopyRow>> real) {
                return rows -> {
                  try {
                    real.accept(rows);
                  } catch (OutageException e) {
                    simulation.note("bug", "hides a failed commit");
                  }
                };
              }
            });

    assertThat(failure).startsWith("A row is missing");
  }

  @Test
  void catchesACommitWithoutADeadline() {
    String failure =
        firstFailure(simulation ->
            new SimulatedCopy(simulation) {
              @Override
              Supplier<Duration> deadline(Supplier<Duration> real) {
                return () -> real.get().plusHours(1);
              }
            });

    assertThat(failure).isEqualTo("A commit has outlived its lease");
  }

  @Test
  void catchesALetterThatWasNeverStored() {
    String failure =
        firstFailure(simulation ->
            new SimulatedCopy(simulation) {
              @Override
              protected FileStore files(Node node) {
                return MemoryFiles.hidingFailures(node, bucket);
              }
            });

    assertThat(failure).contains("are not the rejected rows");
  }
}

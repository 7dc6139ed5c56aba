package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.OutageException;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.StreamRecord;
import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.MemoryFiles;
import dev.tideway.tests.simulation.Node;
import dev.tideway.tests.simulation.SimulatedJob;
import dev.tideway.tests.simulation.Simulation;
import dev.tideway.tests.simulation.SimulationContract;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ReplicationSimulationTest extends SimulationContract {
  @Override
  protected SimulatedJob job(Simulation simulation) {
    return new SimulatedReplication(simulation);
  }

  @Override
  protected Set<Fault> faults() {
    return EnumSet.allOf(Fault.class);
  }

  @Test
  void catchesAWriterThatOverlooksGaps() {
    String failure =
        firstFailure(simulation ->
            new SimulatedReplication(simulation) {
              @Override
              Consumer<Batch> writer(Consumer<Batch> real) {
                return batch ->
                    real.accept(
                        new Batch(
                            batch.epoch(),
                            batch.shard(),
                            Instant.EPOCH,
                            batch.through(),
                            batch.cutAt(),
                            batch.changes()));
              }
            });

    assertThat(failure).containsAnyOf("is no snapshot", " counts ");
  }

  @Test
  void catchesAPollerThatIsSilentWhileIdle() {
    String failure =
        firstFailure(simulation ->
            new SimulatedReplication(simulation) {
              @Override
              BatchTransport transport(BatchTransport real) {
                return batch ->
                    batch.after().equals(batch.through())
                        ? CompletableFuture.completedFuture(null)
                        : real.publish(batch);
              }
            });

    assertThat(failure).isEqualTo("The work never finished");
  }

  @Test
  void catchesAFailedQueryThatPassesForFinished() {
    String failure =
        firstFailure(simulation ->
            new SimulatedReplication(simulation) {
              @Override
              ChangeStream stream(ChangeStream real) {
                return new EndingOnFailure(real);
              }
            });

    assertThat(failure)
        .containsAnyOf("is no snapshot", " counts ", "Status would call", "outside its partition");
  }

  @Test
  void catchesALetterThatWasNeverStored() {
    String failure =
        firstFailure(simulation ->
            new SimulatedReplication(simulation) {
              @Override
              protected FileStore files(Node node) {
                return MemoryFiles.hidingFailures(node, bucket);
              }
            });

    assertThat(failure).startsWith("No letter holds");
  }

  private record EndingOnFailure(ChangeStream real) implements ChangeStream {
    @Override
    public Instant now() {
      return real.now();
    }

    @Override
    public PartitionQuery query(String token, Instant start, Instant end) {
      PartitionQuery query = real.query(token, start, end);
      return new PartitionQuery() {
        @Override
        public StreamRecord next() {
          try {
            return query.next();
          } catch (OutageException e) {
            return null;
          }
        }

        @Override
        public void close() {
          query.close();
        }
      };
    }
  }
}

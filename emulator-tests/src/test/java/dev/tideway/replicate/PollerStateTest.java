package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.tests.simulation.MemoryStore;
import dev.tideway.tests.simulation.SimulatedJob;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PollerStateTest {
  private static final Instant START = Instant.parse("2031-04-09T00:00:00Z");
  private static final Duration LONG = Duration.ofHours(1);
  private static final Duration LAPSED = Duration.ofSeconds(-1);

  private final StreamState state = new StreamState(new MemoryStore(), SimulatedJob.SETTINGS);
  private final Epoch epoch = state.begin(Optional.empty(), epoch(1));

  private static Epoch epoch(long id) {
    return new Epoch(id, "s", START, "", "", Set.of(), Map.of());
  }

  private static Map<String, StreamState.Position> at(int second) {
    return Map.of(
        "eu", new StreamState.Position(START.plusSeconds(second), START.plusSeconds(second), ""));
  }

  @Test
  void aLateSaveDoesNotTakeThePositionBack() {
    state.takeTurn(epoch, "a", at(9), LONG);
    state.takeTurn(epoch, "a", at(5), LONG);

    assertThat(state.positions(epoch)).isEqualTo(at(9));
  }

  @Test
  void aPollerThatWakesAfterItsLeaseWasTakenSavesNothing() {
    state.takeTurn(epoch, "frozen", at(1), LAPSED);
    assertThat(state.takeTurn(epoch, "second", at(2), LONG).leads()).isTrue();

    assertThat(state.takeTurn(epoch, "frozen", at(7), LONG).leads()).isFalse();
    assertThat(state.positions(epoch)).isEqualTo(at(2));
  }

  @Test
  void twoFirstStartsAgreeOnOneEpoch() {
    assertThat(state.begin(Optional.empty(), epoch(2))).isEqualTo(epoch);
  }

  @Test
  void aNewEpochStopsTheOldPollerAndForgetsItsPositions() {
    state.takeTurn(epoch, "a", at(9), LONG);
    Epoch next = state.begin(Optional.of(epoch), epoch(2));

    assertThatThrownBy(() -> state.takeTurn(epoch, "a", at(10), LONG))
        .hasMessageContaining("new epoch");
    assertThat(state.takeTurn(next, "b", Map.of(), LONG))
        .isEqualTo(new StreamState.Turn(true, Map.of(), Map.of(), Optional.empty()));
  }
}

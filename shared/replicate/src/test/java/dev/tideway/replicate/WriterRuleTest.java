package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.source.Checkpoint;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriterRuleTest {
  private static Instant at(int second) {
    return Instant.EPOCH.plusSeconds(second);
  }

  @ParameterizedTest
  @CsvSource({
    "2, 0, 5, false, DUPLICATE",
    "2, 5, 5, false, DUPLICATE",
    "2, 0, 6, false, APPLY",
    "2, 5, 6, false, APPLY",
    "2, 6, 6, false, GAP",
    "2, 6, 9, false, GAP",
    "2, 5, 6, true, DUPLICATE",
    // The writer has not yet heard of the epoch that its shard is in.
    "1, 5, 6, false, DUPLICATE",
    // The checkpoint is of an older epoch, and this one starts after second 1.
    "3, 1, 2, true, APPLY",
    "3, 5, 6, false, GAP"
  })
  void againstACheckpointOfEpoch2AtSecond5(
      long epoch, int after, int through, boolean sealed, WriterRule expected) {
    Checkpoint standing =
        new Epoch(epoch, "s", at(1).plusNanos(1), "", "", Set.of(), Map.of())
            .standing(Optional.of(new Checkpoint(2, at(5), 0, 0, 0, sealed)));

    assertThat(
            WriterRule.judge(
                standing, new Batch(epoch, "", at(after), at(through), at(0), List.of())))
        .isEqualTo(expected);
  }
}

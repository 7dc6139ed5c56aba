package dev.tideway.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PaceTest {
  @ParameterizedTest
  @CsvSource({
    "1000, 100, 2000, 8",
    "2000, 1000, 1000, 3",
    "2000, 5000, 250, 1",
    "250, 5000, 63, 1",
    "1, 5000, 1, 1",
    "250, 2000, 250, 1",
    "16, 100, 64, 1",
    "250, 500, 1000, 3"
  })
  void followsHowLongACommitTook(int rows, long millis, int nextRows, int inFlight) {
    assertThat(new Pace(rows, 1).after(Duration.ofMillis(millis)))
        .isEqualTo(new Pace(nextRows, inFlight));
  }

  @Test
  void comesDownToOneRowBeforeARangeIsGivenUp() {
    assertThat(IntStream.range(0, 8).map(failures -> Pace.afterFailures(failures).rows()))
        .containsExactly(1000, 250, 63, 16, 4, 1, 1, 1);
  }
}

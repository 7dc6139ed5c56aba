package dev.tideway.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class ClaimTest {
  @Test
  void aRangeThatMakesNoProgressIsGivenUpWithItsLastTrouble() {
    Instant now = Instant.EPOCH;
    Claim claim = Claim.FREE;
    for (int task = 1; task <= 8; task++) {
      assertThat(claim.hopeless()).isFalse();
      claim = claim.queued("slot", now).leased("worker", now).postponed("outage " + task, now);
      assertThat(claim.needsTask(now)).isFalse();
      now = claim.until();
      assertThat(claim.needsTask(now)).isTrue();
    }
    assertThat(claim.hopeless()).isTrue();
    assertThat(claim.trouble()).isEqualTo("outage 8");
    assertThat(claim.progressed().hopeless()).isFalse();
  }
}

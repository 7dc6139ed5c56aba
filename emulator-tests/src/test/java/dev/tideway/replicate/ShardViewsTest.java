package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.tests.simulation.IntegerSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShardViewsTest {
  private static final Epoch EPOCH = epoch(1);

  private final AtomicInteger readings = new AtomicInteger();
  private volatile Runnable whileReading = () -> {};
  private final ShardViews views =
      new ShardViews(
          new Shards(
              Stream.of("a", "b", "c").<Source>map(id -> new IntegerSource(id, "t") {}).toList()),
          IntegerSource.MAPPER,
          Optional.empty(),
          () -> {
            readings.incrementAndGet();
            whileReading.run();
            return List.of(ModelSpanner.TABLE);
          },
          (_, _, _) -> {});

  private static Epoch epoch(long id) {
    return new Epoch(id, "s", Instant.EPOCH, "", "", Set.of(), Map.of());
  }

  @Test
  void spannerIsReadOnceUntilAViewIsInDoubt() {
    ShardViews.View first = views.get("a", EPOCH);
    assertThat(views.get("b", EPOCH).source().config().id()).isEqualTo("b");
    assertThat(views.get("a", EPOCH)).isSameAs(first);
    assertThat(readings).hasValue(1);

    ShardViews.View reloaded = views.reload("a", EPOCH);
    assertThat(views.get("a", EPOCH)).isSameAs(reloaded).isNotSameAs(first);
    assertThat(readings).hasValue(2);

    views.forget("a");
    assertThat(views.get("a", EPOCH)).isNotSameAs(reloaded);
    assertThat(views.get("a", epoch(2)).epoch()).isEqualTo(2);
    assertThat(readings).hasValue(4);
  }

  @Test
  void shardsThatAskDuringAReadingShareTheNextOne() throws InterruptedException {
    List<Thread> others =
        Stream.of("b", "c").map(shard -> new Thread(() -> views.reload(shard, EPOCH))).toList();
    whileReading =
        () -> {
          whileReading = () -> {};
          others.forEach(Thread::start);
          await()
              .pollDelay(Duration.ZERO)
              .until(() ->
                  others.stream().allMatch(thread -> thread.getState() == Thread.State.BLOCKED));
        };

    views.reload("a", EPOCH);
    for (Thread other : others) {
      other.join();
    }

    assertThat(readings).hasValue(2);
  }
}

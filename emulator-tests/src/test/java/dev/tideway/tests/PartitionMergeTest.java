package dev.tideway.tests;

import static dev.tideway.tests.kit.ScriptedRecords.Data.insert;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.OutageException;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.stream.PartitionMerge;
import dev.tideway.spanner.stream.StreamRecord;
import dev.tideway.tests.kit.ScriptedRecords;
import dev.tideway.tests.kit.ScriptedStream;
import dev.tideway.tests.kit.ScriptedStream.Partition;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The merge across partitions, against a scripted change stream over gRPC. */
class PartitionMergeTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  /** For each completed commit time that had records: "second: ids in order". */
  private final List<String> commits = new ArrayList<>();

  private Instant watermark = START;

  private static Instant at(int second) {
    return START.plusSeconds(second);
  }

  private void collect(Instant completed, List<StreamRecord.Data> records) {
    assertThat(completed).isAfterOrEqualTo(watermark);
    assertThat(records)
        .allMatch(record -> record.at().equals(completed) && record.at().isAfter(watermark));
    watermark = completed;
    if (!records.isEmpty()) {
      commits.add(
          Duration.between(START, completed).toSeconds()
              + ": "
              + records.stream()
                  .map(record -> (String) record.mods().getFirst().keys().get("id"))
                  .collect(joining(" ")));
    }
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void aTransactionOverThreePartitionsArrivesWholeThoughOneIsSlow(Dialect dialect)
      throws IOException {
    try (ScriptedStream stream = new ScriptedStream(dialect)) {
      stream
          .partition("a", START)
          .add(insert(at(1), "x", 2, 12), insert(at(2), "y", 0, 20), insert(at(3), "z", 0, 30));
      stream.partition("b", START).add(insert(at(1), "x", 10, 13), insert(at(4), "w", 0, 40));
      stream
              .partition("slow", START)
              .add(insert(at(1), "x", 0, 10), insert(at(1), "x", 1, 11))
              .delay =
          Duration.ofMillis(300);

      new PartitionMerge(stream.client()).read(START, at(9), this::collect);

      assertThat(commits).containsExactly("1: 10 11 12 13", "2: 20", "3: 30", "4: 40");
      assertThat(watermark).isEqualTo(at(9));
    }
  }

  @Test
  void aMergedChildIsReadOnceAndAfterItsLateParent() throws IOException {
    try (ScriptedStream stream = new ScriptedStream(Dialect.GOOGLE_SQL)) {
      Partition early = stream.partition("early", START).add(insert(at(1), "x", 0, 1));
      Partition late = stream.partition("late", START).add(insert(at(4), "y", 0, 2));
      late.delay = Duration.ofMillis(300);
      Partition child = stream.partition("child", at(5), early, late).add(insert(at(5), "z", 0, 3));

      new PartitionMerge(stream.client()).read(START, at(9), this::collect);

      assertThat(commits).containsExactly("1: 1", "4: 2", "5: 3");
      assertThat(child.queries).hasValue(1);
    }
  }

  @Test
  void aQueryThatEndsWithoutAChildHasNotFinishedItsPartition() throws IOException {
    try (ScriptedStream stream = new ScriptedStream(Dialect.GOOGLE_SQL)) {
      Partition parent = stream.partition("parent", START).add(insert(at(1), "x", 0, 1));
      PartitionMerge merge = new PartitionMerge(stream.client());
      merge.read(START, at(2), this::collect);

      stream.partition("child", at(3), parent).add(insert(at(3), "y", 0, 2));
      merge.read(at(2), at(9), this::collect);

      assertThat(commits).containsExactly("1: 1", "3: 2");
    }
  }

  @Test
  void aFailureInsideACommitTimeLeavesThatTimeIncomplete() throws IOException {
    try (ScriptedStream stream = new ScriptedStream(Dialect.GOOGLE_SQL)) {
      stream
              .partition("a", START)
              .add(insert(at(1), "x", 0, 1), insert(at(2), "y", 0, 2), insert(at(2), "y", 1, 3))
              .failsAfterRecords =
          2;

      assertThatThrownBy(
              () -> new PartitionMerge(stream.client()).read(START, at(9), this::collect))
          .isInstanceOf(OutageException.class);
      assertThat(watermark).isBefore(at(2));
      new PartitionMerge(stream.client()).read(watermark, at(9), this::collect);

      assertThat(commits).containsExactly("1: 1", "2: 2 3");
    }
  }

  @Test
  void aFastPartitionWaitsForTheReader() throws IOException {
    try (ScriptedStream stream = new ScriptedStream(Dialect.POSTGRESQL)) {
      String wide = "{\"v\": \"" + "x".repeat(100_000) + "\"}";
      stream
          .partition("fast", START)
          .records
          .addAll(
              IntStream.rangeClosed(1, 1000)
                  .mapToObj(i ->
                      new ScriptedRecords.Data(
                          at(i), "x", 0, "INSERT", "{\"id\": \"1\"}", wide, ""))
                  .toList());
      stream.partition("slow", START).delay = Duration.ofMillis(1500);
      AtomicLong furthestAhead = new AtomicLong();

      new PartitionMerge(stream.client())
          .read(
              START,
              at(1000),
              (completed, records) -> {
                collect(completed, records);
                furthestAhead.accumulateAndGet(
                    stream.recordsSent.get() - commits.size(), Math::max);
              });

      assertThat(commits).hasSize(1000);
      assertThat(furthestAhead).as("records of 100 KB on their way at once").hasValueLessThan(150);
    }
  }

  @Test
  void morePartitionsThanOneConnectionCarries() throws IOException {
    try (ScriptedStream stream = new ScriptedStream(Dialect.GOOGLE_SQL)) {
      IntStream.rangeClosed(1, 250)
          .forEach(i -> stream.partition("p" + i, START).add(insert(at(i), "x", 0, i)));

      new PartitionMerge(stream.client()).read(START, at(300), this::collect);

      assertThat(commits)
          .isEqualTo(IntStream.rangeClosed(1, 250).mapToObj(i -> i + ": " + i).toList());
    }
  }

  static LongStream seeds() {
    return LongStream.range(0, 25);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomSplitsMergesWindowsAndRestartsGiveEveryRecordOnceInOrder(long seed)
      throws IOException {
    Random random = new Random(seed);
    try (ScriptedStream stream =
        new ScriptedStream(random.nextBoolean() ? Dialect.GOOGLE_SQL : Dialect.POSTGRESQL)) {
      List<String> expected = script(stream, random, 40);
      PartitionMerge merge = new PartitionMerge(stream.client());
      while (watermark.isBefore(at(40))) {
        // Windows end on, just before and between the times of commits and handovers.
        Instant through =
            watermark
                .truncatedTo(ChronoUnit.SECONDS)
                .plusSeconds(2 + random.nextInt(5))
                .minusNanos(List.of(0, 1000, 500_000_000).get(random.nextInt(3)));
        merge = random.nextInt(4) == 0 ? new PartitionMerge(stream.client()) : merge;
        merge.read(watermark, through, this::collect);
      }

      assertThat(commits).isEqualTo(expected);
    }
  }

  private static List<String> script(ScriptedStream stream, Random random, int seconds) {
    List<Partition> live =
        new ArrayList<>(
            List.of(stream.partition("root1", START), stream.partition("root2", START)));
    List<String> expected = new ArrayList<>();
    int id = 0;
    for (int second = 1; second <= seconds; second++) {
      if (random.nextInt(3) == 0) {
        Collections.shuffle(live, random);
        List<Partition> ending = live.subList(0, Math.min(live.size(), 1 + random.nextInt(2)));
        Partition[] parents = ending.toArray(Partition[]::new);
        ending.clear();
        for (int child = parents.length == 1 ? 1 + random.nextInt(3) : 1; child > 0; child--) {
          live.add(stream.partition(second + "-" + child, at(second), parents));
        }
      }
      StringJoiner ids = new StringJoiner(" ", second + ": ", "");
      for (int sequence = 0, records = 1 + random.nextInt(4); sequence < records; sequence++) {
        live.get(random.nextInt(live.size()))
            .add(insert(at(second), "txn" + second, sequence, ++id));
        ids.add(Integer.toString(id));
      }
      expected.add(ids.toString());
    }
    return expected;
  }
}

package dev.tideway.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.data.ByteUtils;
import com.google.common.collect.Lists;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.source.TimedWriter;
import dev.tideway.tests.kit.Keyspace;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CassandraContractTest extends SourceContract<CassandraContractTest.Items> {
  record Items(Keyspace keyspace) implements Fixture {
    @Override
    public Map<String, String> settings() {
      return keyspace.scenario.settings;
    }

    @Override
    public void createItems() {
      keyspace.execute(
          "CREATE TABLE items (shelf bigint, label text, amount decimal, seen timestamp, payload blob, PRIMARY KEY (shelf, label))");
    }

    @Override
    public void insert(List<Item> items) {
      var insert =
          keyspace.session.prepare(
              "INSERT INTO items (shelf, label, amount, seen, payload) VALUES (?, ?, ?, ?, ?)");
      for (List<Item> some : Lists.partition(items, 100)) {
        keyspace.session.execute(
            BatchStatement.newInstance(BatchType.UNLOGGED)
                .addAll(Lists.transform(some, item -> insert.bind(cells(item)))));
      }
    }

    private static Object[] cells(Item item) {
      return item.values().stream()
          .map(value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value)
          .toArray();
    }

    @Override
    public List<Item> items() {
      return keyspace
          .session
          .execute("SELECT shelf, label, amount, seen, payload FROM items")
          .all()
          .stream()
          .map(row ->
              new Item(
                  row.getLong(0),
                  row.getString(1),
                  row.getBigDecimal(2),
                  row.getInstant(3),
                  row.isNull(4) ? null : ByteUtils.toHexString(row.getByteBuffer(4)).substring(2)))
          .toList();
    }

    @Override
    public void close() {
      keyspace.close();
    }
  }

  @Override
  protected Items newFixture() {
    return new Items(new Keyspace(""));
  }

  @Test
  void resumesWithinAPartitionWhateverItsOrder() {
    fixture
        .keyspace()
        .execute(
            """
            CREATE TABLE events (a int, b text, day int, tags frozen<set<int>>, n int, owner text STATIC,
              PRIMARY KEY ((a, b), day, tags, n)) WITH CLUSTERING ORDER BY (day DESC, tags ASC, n DESC);
            INSERT INTO events (a, b, owner) VALUES (2, '', 'only static');
            """);
    for (int i = 0; i < 16; i++) {
      fixture
          .keyspace()
          .execute(
              "INSERT INTO events (a, b, day, tags, n) VALUES (%d, 'b', %d, {9, %d}, %d)"
                  .formatted(i / 8, i / 4 % 2, 10 + i / 2 % 2, i % 2));
    }
    SourceTable events = table("events");
    assertResumes(events, 17);
    List<Object[]> keys =
        drain(source.read(events, events.keyColumns(), KeyRange.ALL), 5).stream()
            .map(List::toArray)
            .toList();
    assertThat(drain(source.lookUp(events, events.columns(), keys), 6))
        .isEqualTo(rows(events, KeyRange.ALL));
  }

  @Test
  void coversBothEndsOfTheRingAndKeysThatShareAToken() {
    fixture.keyspace().execute("CREATE TABLE ring (id blob, n int, PRIMARY KEY (id, n))");
    List<Long> tokens = List.of(Long.MIN_VALUE + 1, -1L, 0L, 0L, 0L, Long.MAX_VALUE);
    for (int i = 0; i < 2 * tokens.size(); i++) {
      fixture
          .keyspace()
          .session
          .execute(
              "INSERT INTO ring (id, n) VALUES (?, ?)",
              Murmur3.keyWith(tokens.get(i / 2), i / 2),
              i);
    }
    assertThat(fixture.keyspace().query("SELECT DISTINCT token(id) FROM ring"))
        .isEqualTo(Lists.transform(tokens, String::valueOf));
    SourceTable ring = table("ring");
    assertResumes(ring, 12);
    assertThat(cut(ring, 1))
        .hasSizeGreaterThan(3)
        .flatMap(range -> rows(ring, range))
        .extracting(row -> row.get(1))
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 12).boxed().toList());
  }

  @Test
  void cutsLargeRangesEvenlyFromASample() {
    fixture.insert(IntStream.range(0, 6000).mapToObj(i -> Item.bare(i, "")).toList());
    List<Integer> sizes =
        cut(items, 1500).stream().map(range -> rows(items, range).size()).toList();
    assertThat(sizes).allMatch(size -> size < 1800).hasSizeBetween(4, 5);
    assertThat(sizes.stream().mapToInt(size -> size).sum()).isEqualTo(6000);
  }

  @Test
  void convergesInAnyOrderAndKeepsListsSingle() {
    fixture.keyspace().execute("CREATE TABLE lists (id int PRIMARY KEY, l list<int>)");
    SourceTable lists = table("lists");
    source.ensureCheckpointTable(CHECKPOINT);
    Instant start = Instant.now();
    for (int version : List.of(1, 1, 3, 2, 3, 1)) {
      SourceRow row = new SourceRow(lists.columns(), List.of(1L, "[\"" + version + "\"]"));
      assertThat(write(new TimedWriter.State(lists, row, false, start.plusMillis(version))))
          .isEmpty();
      assertThat(fixture.keyspace().query("SELECT l FROM lists"))
          .singleElement()
          .isIn("[1]", "[3]");
    }
    assertThat(fixture.keyspace().query("SELECT l FROM lists")).containsExactly("[3]");
  }

  @Test
  void aReplayExcusesOnlyTheLosersOfItsOwnRows() {
    Instant past = Instant.now().minusSeconds(60);
    Item replayed = Item.bare(1, "replayed");
    Item other = Item.bare(2, "other");
    fixture.insert(List.of(other));
    assertThat(write(new TimedWriter.State(items, row(replayed), false, Instant.now()))).isEmpty();
    assertThat(
            write(
                new TimedWriter.State(items, key(replayed), true, past),
                new TimedWriter.State(items, key(other), true, past)))
        .containsOnlyKeys(1);
    assertThat(fixture.items()).containsExactlyInAnyOrder(replayed, other);
  }

  @Test
  void staticValuesGoWithTheLastRowUnlessSpannerHasThemAsARow() {
    fixture
        .keyspace()
        .execute(
            """
            CREATE TABLE carts (id int, line int, owner text STATIC, n int, PRIMARY KEY (id, line));
            INSERT INTO carts (id, line, owner) VALUES (1, 1, 'a');
            INSERT INTO carts (id, line, owner) VALUES (2, 1, 'b');
            INSERT INTO carts (id, line) VALUES (2, 2);
            INSERT INTO carts (id, owner) VALUES (3, 'c');
            INSERT INTO carts (id, owner) VALUES (4, 'd');
            """);
    SourceTable carts = table("carts");
    List<SourceColumn> columns = Stream.of("id", "line", "owner", "n").map(carts::column).toList();
    BiFunction<Boolean, Object[], TimedWriter.State> state =
        (deleted, values) ->
            new TimedWriter.State(
                carts,
                new SourceRow(columns.subList(0, values.length), Arrays.asList(values)),
                deleted,
                Instant.now());
    assertThat(
            write(
                state.apply(true, new Object[] {1L, 1L}),
                state.apply(true, new Object[] {2L, 1L}),
                state.apply(false, new Object[] {3L, 1L, "c", null}),
                state.apply(false, new Object[] {4L, null, "changed", null}),
                state.apply(false, new Object[] {5L, null, "new", null}),
                state.apply(false, new Object[] {6L, null, "f", 1L}),
                state.apply(false, new Object[] {7L, null, null, null})))
        .containsOnlyKeys(5, 6);
    assertThat(
            write(
                state.apply(true, new Object[] {3L, 1L}),
                state.apply(true, new Object[] {5L, null}),
                state.apply(true, new Object[] {2L, null})))
        .isEmpty();
    assertThat(fixture.keyspace().query("SELECT id, line, owner FROM carts"))
        .containsExactlyInAnyOrder("2,2,'b'", "3,NULL,'c'", "4,NULL,'changed'");

    // As a kill leaves it: the last row has gone, and its static value has not.
    fixture.keyspace().execute("INSERT INTO carts (id, owner) VALUES (1, 'a')");
    assertThat(write(state.apply(true, new Object[] {1L, 1L}))).isEmpty();
    assertThat(fixture.keyspace().query("SELECT id FROM carts WHERE id = 1")).isEmpty();
  }

  private Map<Integer, RowException> write(TimedWriter.State... states) {
    source.ensureCheckpointTable(CHECKPOINT);
    try (var writer = (TimedWriter) source.lockCheckpoint(CHECKPOINT)) {
      Map<Integer, RowException> objections = writer.write(List.of(states));
      writer.commit(Optional.empty());
      return objections;
    }
  }

  @Test
  void aWriterThatOutlivedItsLeaseCannotMoveTheCheckpointBack() {
    source.ensureCheckpointTable(CHECKPOINT);
    Checkpoint later = new Checkpoint(1, Instant.ofEpochSecond(20), 0, 0);
    try (ShardLock frozen = source.lockCheckpoint(CHECKPOINT)) {
      var waiting = Threads.start("rival", () -> source.lockCheckpoint(CHECKPOINT));
      assertThat(Threads.awaitDone(waiting, Duration.ofMillis(500))).isFalse();
      fixture
          .keyspace()
          .execute(
              "UPDATE %s SET holder = NULL WHERE spanner_database = '%s' AND stream = 'changes' AND shard = '' AND subject = '' IF EXISTS"
                  .formatted(CHECKPOINT.table(), CHECKPOINT.spannerDatabase()));
      try (ShardLock rival = Threads.join(waiting)) {
        rival.commit(Optional.of(later));
      }
      assertThatThrownBy(
              () -> frozen.commit(Optional.of(new Checkpoint(1, Instant.ofEpochSecond(10), 0, 0))))
          .isInstanceOf(OutageException.class);
    }
    assertThat(source.readCheckpoint(CHECKPOINT)).contains(later);
  }
}

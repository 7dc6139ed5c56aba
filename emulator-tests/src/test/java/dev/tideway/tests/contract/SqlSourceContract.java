package dev.tideway.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.ValueException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** What replication relies on in a database with transactions, constraints and keyless tables. */
public abstract class SqlSourceContract extends SourceContract<SqlFixture> {
  private static final String FAMILY =
      """
      CREATE TABLE #parents (#id $long NOT NULL PRIMARY KEY, #code $text NOT NULL UNIQUE, #age $long CHECK (#age >= 0));
      CREATE TABLE #children (#id $long NOT NULL PRIMARY KEY, #parent $long, CONSTRAINT #has_parent FOREIGN KEY (#parent) REFERENCES #parents (#id) ON DELETE CASCADE);
      INSERT INTO #parents VALUES (1, 'one', 1);
      INSERT INTO #parents VALUES (2, 'two', 2);
      INSERT INTO #children VALUES (1, 1)
      """;

  @Test
  void describesConstraints() {
    fixture.execute(FAMILY);
    assertThat(table("parents").otherUniqueKeys()).containsExactly(List.of("code"));
    assertThat(table("parents").columns())
        .extracting(SourceColumn::mandatory)
        .containsExactly(true, true, false);
    assertThat(table("children").foreignKeys())
        .containsExactly(
            new ForeignKey(
                "has_parent",
                "children",
                List.of("parent"),
                "parents",
                List.of("id"),
                ForeignKey.OnDelete.DELETE));
    assertThat(source.logPosition()).isNotEmpty();
  }

  @Test
  void refusesWhatAColumnWouldRoundOrCut() {
    Map.<String, Object>of(
            "amount",
            new BigDecimal("0.001"),
            "seen",
            Instant.ofEpochSecond(0, 1),
            "label",
            "x".repeat(40) + " ".repeat(200))
        .forEach((column, value) ->
            assertThatThrownBy(() -> items.column(column).fit(value))
                .isInstanceOf(ValueException.class));
  }

  @Test
  void cutsRangesOfExactlySoManyRows() {
    fixture.insert(Item.many(30));
    assertThat(cut(items, 10)).map(range -> rows(items, range).size()).containsExactly(10, 10, 10);
  }

  @Test
  void closingRollsBack() throws Exception {
    source.ensureCheckpointTable(CHECKPOINT);
    try (var transaction = (ShardTransaction) source.lockCheckpoint(CHECKPOINT)) {
      transaction.upsert(items, List.of(row(Item.bare(1, "a"))));
    }
    assertThat(fixture.items()).isEmpty();
  }

  @Test
  void aSecondWriterWaitsForTheFirst() throws Exception {
    source.ensureCheckpointTable(CHECKPOINT);
    for (long epoch = 1; epoch <= 2; epoch++) {
      Optional<Checkpoint> next = Optional.of(new Checkpoint(epoch, Instant.EPOCH, 0, 0));
      CompletableFuture<Optional<Checkpoint>> second;
      try (var first = (ShardTransaction) source.lockCheckpoint(CHECKPOINT)) {
        second =
            CompletableFuture.supplyAsync(() -> {
              try (var transaction = (ShardTransaction) source.lockCheckpoint(CHECKPOINT)) {
                return transaction.checkpoint();
              }
            });
        Thread.sleep(200);
        assertThat(second).isNotDone();
        first.commit(next);
      }
      assertThat(second.get(30, TimeUnit.SECONDS)).isEqualTo(next);
    }
  }

  @Test
  void anObjectionUndoesOnlyItsAttemptAndSaysWhetherTimeMayCureIt() throws Exception {
    fixture.execute(FAMILY);
    SourceTable parents = table("parents");
    SourceTable children = table("children");
    commit(transaction ->
        transaction.attempt(() -> {
          transaction.upsert(parents, List.of(row(parents, 3L, "three", 3L)));
          assertThat(
                  objection(
                          transaction,
                          () -> {
                            transaction.upsert(parents, List.of(row(parents, 4L, "four", 4L)));
                            transaction.attempt(() ->
                                transaction.upsert(parents, List.of(row(parents, 5L, "five", 5L))));
                            transaction.upsert(parents, List.of(row(parents, 6L, "six", -6L)));
                          })
                      .isCurable())
              .isFalse();
          assertThat(
                  objection(
                          transaction,
                          () -> transaction.upsert(parents, List.of(row(parents, 7L, "one", 7L))))
                      .isCurable())
              .isTrue();
          assertThat(
                  objection(
                          transaction,
                          () -> transaction.upsert(children, List.of(row(children, 2L, 9L))))
                      .isCurable())
              .isTrue();
        }));
    assertThat(fixture.query("SELECT * FROM #parents"))
        .containsExactlyInAnyOrder("1,one,1", "2,two,2", "3,three,3");
  }

  @Test
  void aDeleteCascadesOntoNoGuardedRow() throws Exception {
    fixture.execute(FAMILY);
    SourceTable parents = table("parents");
    SourceTable children = table("children");
    var guarded =
        List.of(
            new ShardTransaction.Referrer(
                children, children.foreignKeys().getFirst(), Optional.empty()));
    commit(transaction -> {
      assertThat(
              objection(
                  transaction,
                  () -> transaction.delete(parents, List.of(row(parents, 1L)), guarded)))
          .hasMessageContaining("has_parent");
      assertThat(
              objection(
                      transaction,
                      () ->
                          transaction.requireUnreferred(parents, row(parents, 1L, "one"), guarded))
                  .isCurable())
          .isTrue();
      transaction.delete(parents, List.of(row(parents, 2L)), guarded);
    });
    assertThat(fixture.query("SELECT #code FROM #parents, #children")).containsExactly("one");
  }

  @Test
  void aWriteTouchesOnlyTheRowWithExactlyItsKey() throws Exception {
    Item stored = new Item(1, "abc", BigDecimal.ONE, null, null);
    fixture.insert(List.of(stored));
    commit(transaction -> {
      for (Item similar : List.of(Item.bare(1, "ABC"), Item.bare(1, "abc "))) {
        try {
          transaction.attempt(() -> transaction.upsert(items, List.of(row(similar))));
        } catch (RowException equalInTheCollation) {
          assertThat(equalInTheCollation.isCurable()).isTrue();
        }
        transaction.delete(items, List.of(key(similar)), List.of());
      }
    });
    assertThat(fixture.items()).containsExactly(stored);
  }

  @Test
  void readsATableWithoutAKey() {
    assertReadsKeylessTable(fixture);
  }

  @Test
  void changesOneOfSeveralIdenticalRows() throws Exception {
    fixture.execute("CREATE TABLE #notes (#body $text, #stars $long)");
    SourceTable notes = table("notes");
    SourceRow twin = row(notes, "a", null);
    commit(transaction -> {
      transaction.upsert(notes, List.of(twin, twin, twin, row(notes, "A", null)));
      assertThat(transaction.count(notes, twin)).isEqualTo(3);
      assertThat(transaction.changeOne(notes, twin, Optional.of(row(notes, "b", 1L)))).isTrue();
      assertThat(transaction.changeOne(notes, twin, Optional.empty())).isTrue();
      assertThat(transaction.changeOne(notes, row(notes, "a ", null), Optional.empty())).isFalse();
    });
    assertThat(fixture.query("SELECT * FROM #notes"))
        .containsExactlyInAnyOrder("a,null", "A,null", "b,1");
  }

  @Test
  void noticesAChangedDefinition() throws Exception {
    fixture.execute("ALTER TABLE #items ADD #extra $long");
    commit(transaction -> assertThat(transaction.isCurrent(List.of(items))).isFalse());
    SourceTable altered = table("items");
    commit(transaction -> assertThat(transaction.isCurrent(List.of(altered))).isTrue());
  }

  @Test
  void writesACountedKeyAndThenCountsOnFromIt() throws Exception {
    fixture.execute(
        "CREATE TABLE #tickets (#id $serial PRIMARY KEY, #holder $text); CREATE TABLE #seats (#id $serial PRIMARY KEY)");
    SourceTable tickets = table("tickets");
    SourceTable seats = table("seats");
    commit(transaction -> {
      transaction.upsert(tickets, List.of(row(tickets, 1L, "a"), row(tickets, 500L, "b")));
      transaction.upsert(seats, List.of(row(seats, 7L)));
      transaction.upsert(tickets, List.of(row(tickets, 1L, "c")));
    });
    source.advanceSequences(List.of(tickets, seats));
    assertThat(source.advanceSequences(List.of(tickets))).isEmpty();
    fixture.execute("INSERT INTO #tickets (#holder) VALUES ('d')");
    assertThat(fixture.query("SELECT #holder FROM #tickets ORDER BY #id"))
        .containsExactly("c", "b", "d");
  }

  @Test
  void quotesAnyName() throws Exception {
    fixture.execute(
        "CREATE TABLE \"order [by] 'x'\" (\"select ?\" $long NOT NULL PRIMARY KEY, \"a`b]\" $text)");
    SourceTable odd = table("order [by] 'x'");
    commit(transaction -> transaction.upsert(odd, List.of(row(odd, 1L, "a"))));
    assertThat(rows(odd, KeyRange.ALL)).containsExactly(List.of(1L, "a"));
  }

  /** Of a table's first columns. */
  protected static SourceRow row(SourceTable table, Object... values) {
    return new SourceRow(table.columns().subList(0, values.length), Arrays.asList(values));
  }

  protected static RowException objection(
      ShardTransaction transaction, ShardTransaction.Writes writes) {
    return Assertions.assertThrows(RowException.class, () -> transaction.attempt(writes));
  }
}

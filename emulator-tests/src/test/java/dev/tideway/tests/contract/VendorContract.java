package dev.tideway.tests.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.ValueRules;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** With tables of types, for the databases that have no test matrix of their own. */
abstract class VendorContract extends SqlSourceContract {
  /**
   * A value that the database made from a literal is read as {@code text}, is written back the
   * same, and serves as a key.
   *
   * @param refused values, separated by semicolons, that the column would change
   */
  protected final void assertType(
      String declared, boolean keyed, String literal, String text, String refused)
      throws Exception {
    fixture.execute(
        "CREATE TABLE #t (#id $long NOT NULL PRIMARY KEY, #v %s); CREATE TABLE #heap (#v %1$s)"
            .formatted(declared));
    fixture.execute(
        "INSERT INTO #t VALUES (1, %s); INSERT INTO #heap VALUES (%1$s); INSERT INTO #heap VALUES (NULL)"
            .formatted(literal));
    SourceTable table = table("t");
    SourceColumn column = table.column("v");
    Object value = column.fit(column.type().parse(text));
    commit(transaction -> {
      transaction.upsert(table, List.of(row(table, 2L, null), row(table, 3L, value)));
      transaction.upsert(table, List.of(row(table, 2L, value), row(table, 3L, null)));
      assertThat(transaction.count(table, row(table, 2L, value).only(column::equals))).isEqualTo(2);
    });
    assertThat(rows(table, KeyRange.ALL))
        .map(row -> row.get(1) == null ? null : ValueKind.format(row.get(1)))
        .containsExactly(text, text, null);
    assertResumes(table("heap"), 2);
    for (String other :
        refused == null ? List.<String>of() : Splitter.on(';').splitToList(refused)) {
      Object parsed = column.type().parse(other);
      assertThatThrownBy(() -> column.fit(parsed), other).isInstanceOf(ValueException.class);
    }
    if (keyed) {
      fixture.execute(
          "CREATE TABLE #k (#v %s NOT NULL, #id $long NOT NULL, PRIMARY KEY (#v, #id)); INSERT INTO #k VALUES (%s, 1)"
              .formatted(declared, literal));
      SourceTable keys = table("k");
      commit(transaction ->
          transaction.upsert(keys, List.of(row(keys, value, 1L), row(keys, value, 2L))));
      assertResumes(keys, 2);
    }
  }

  @Test
  void aTypeThatCannotBeReadGoesIntoNoColumn() {
    fixture.execute("CREATE TABLE #t (#v " + unreadableType() + ")");
    var target =
        new SpannerColumn(
            "v", "STRING(MAX)", SpannerType.STRING, SpannerType.OTHER, true, false, "");
    assertThat(ValueRules.EXACT.pair(table("t").column("v"), target).mismatch())
        .get()
        .asString()
        .contains(unreadableType(), "Leave the column out");
  }

  protected abstract String unreadableType();

  @Test
  void writesAndHashesAWideTable() throws Exception {
    String columns =
        IntStream.range(0, 120).mapToObj(i -> "#c" + i + " $long").collect(joining(", "));
    fixture.execute("CREATE TABLE #wide (%s)".formatted(columns));
    SourceTable wide = table("wide");
    List<SourceRow> rows =
        LongStream.range(0, 3)
            .mapToObj(last ->
                row(wide, LongStream.range(0, 120).mapToObj(i -> i == 119 ? last : i).toArray()))
            .toList();
    commit(transaction -> transaction.upsert(wide, rows));
    assertThat(cut(wide, 1).stream().flatMap(range -> rows(wide, range).stream()))
        .containsExactlyInAnyOrderElementsOf(Lists.transform(rows, SourceRow::values));
  }

  /** The literal is 2031-04-09T22:15:00+05:30. */
  protected final void assertKeepsOffsets(String declared, String literal) throws Exception {
    fixture.execute(
        "CREATE TABLE #t (#id $long PRIMARY KEY, #v %s); CREATE TABLE #heap (#id $long, #v %1$s)"
            .formatted(declared));
    for (int id = 1; id <= 4; id++) {
      fixture.execute(
          "INSERT INTO #t VALUES (%d, %s); INSERT INTO #heap VALUES (%1$d, %2$s)"
              .formatted(id, literal));
    }
    Instant same = Instant.parse("2031-04-09T16:45:00Z");
    // As from a TIMESTAMP, unchanged and changed, and as from a STRING.
    List<Object> written =
        Arrays.asList(
            same, same.plusSeconds(1), table("t").column("v").type().parse(same.toString()), null);
    for (SourceTable table : List.of(table("t"), table("heap"))) {
      commit(transaction -> {
        for (long id = 1; id <= 4; id++) {
          SourceRow row = row(table, id, written.get((int) id - 1));
          if (table.key().isEmpty()) {
            assertThat(transaction.changeOne(table, row(table, id, same), Optional.of(row)))
                .isTrue();
          } else {
            transaction.upsert(table, List.of(row));
          }
        }
      });
      assertThat(rows(table, KeyRange.ALL))
          .map(row -> row.getFirst() + " " + row.get(1))
          .containsExactlyInAnyOrder(
              "1 2031-04-09T22:15+05:30",
              "2 2031-04-09T16:45:01Z",
              "3 2031-04-09T16:45Z",
              "4 null");
    }
  }

  /** It counts in tens from 5. */
  protected final void assertAdvances(String table) throws Exception {
    SourceTable orders = table(table);
    commit(transaction -> transaction.upsert(orders, List.of(row(orders, 1001L, "a"))));
    assertThat(source.missingPrivileges(List.of(orders), true)).isEmpty();
    assertThat(source.advanceSequences(List.of(orders)))
        .singleElement()
        .asString()
        .contains("numbers")
        .endsWith(" to 1005");
  }
}

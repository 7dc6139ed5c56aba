package dev.tideway.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.MoreCollectors;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.ValueKind;
import dev.tideway.gcp.GoogleCloud;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Servers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What copy and verify rely on in a {@link Source}. Every database passes it. */
public abstract class ReadContract<F extends Fixture> {
  protected F fixture;
  protected Source source;
  protected SourceTable items;
  private Migration migration;

  protected abstract F newFixture() throws Exception;

  @BeforeEach
  void openShard() throws Exception {
    fixture = newFixture();
    fixture.createItems();
    Map<String, String> settings =
        new HashMap<>(Map.of("projectId", "test", "instanceId", "test", "databaseId", "unused"));
    settings.putAll(fixture.settings());
    migration =
        new Migration(
            Settings.parse(settings),
            GoogleCloud.surroundings(Map.of("SPANNER_EMULATOR_HOST", Servers.spanner().host())),
            new ConnectionLimits(4, 4));
    source = Iterables.getOnlyElement(migration.shards().all());
    items = table("items");
  }

  @AfterEach
  void closeShard() {
    if (migration != null) {
      migration.close();
    }
    if (fixture != null) {
      fixture.close();
    }
  }

  @Test
  void describesColumnsAndKey() {
    assertThat(items.key()).containsExactly("shelf", "label");
    assertThat(columns())
        .extracting(column -> column.type().kind())
        .containsExactly(
            ValueKind.INTEGER,
            ValueKind.TEXT,
            ValueKind.DECIMAL,
            ValueKind.TIMESTAMP,
            ValueKind.BYTES);
    assertThat(columns())
        .extracting(SourceColumn::nullable)
        .containsExactly(false, false, true, true, true);
    assertThat(source.missingPrivileges(List.of(items), false)).isEmpty();
    assertThat(source.freeConnections()).isPositive();
  }

  @Test
  void readsEveryValueAsItIs() {
    assertThat(read(KeyRange.ALL)).isEmpty();
    fixture.insert(Item.awkward());
    assertThat(read(KeyRange.ALL)).containsExactlyInAnyOrderElementsOf(Item.awkward());
  }

  @Test
  void rangesHoldEachRowOnce() {
    fixture.insert(Item.many(100));
    fixture.insert(Item.awkward());
    List<KeyRange> ranges = cut(items, 10);
    assertThat(ranges).hasSizeGreaterThan(1);
    assertThat(ranges.stream().flatMap(range -> read(range).stream()))
        .hasSize(104)
        .containsExactlyElementsOf(read(KeyRange.ALL));
  }

  @Test
  void resumesAfterAnyRow() {
    fixture.insert(Item.many(16));
    fixture.insert(Item.awkward());
    assertResumes(items, 20);
  }

  @Test
  void looksUpMoreKeysThanOneStatementTakes() {
    List<Item> all = Item.many(1300);
    fixture.insert(all);
    List<Object[]> keys = new ArrayList<>(Lists.transform(all.subList(100, 1300), Item::key));
    keys.add(Item.bare(0, "absent").key());
    assertThat(Lists.transform(drain(source.lookUp(items, columns(), keys), 5), Item::of))
        .containsExactlyInAnyOrderElementsOf(all.subList(100, 1300));
  }

  @Test
  void anAbandonedCursorFreesItsConnection() {
    fixture.insert(Item.many(50));
    for (int i = 0; i < 6; i++) {
      try (RowCursor cursor = source.read(items, columns(), KeyRange.ALL)) {
        assertThat(cursor.next()).isNotNull();
      }
    }
    source.releaseIdle();
    assertThat(read(KeyRange.ALL)).hasSize(50);
  }

  /** For databases that have such tables. Identical rows are told apart by their number. */
  protected final void assertReadsKeylessTable(SqlFixture sql) {
    sql.execute("CREATE TABLE #notes (#body $text, #stars $long, #seen $time, #payload $bytes)");
    for (String values :
        List.of(
            "'a', 1",
            "'a', 1",
            "'a', 1",
            "'A', 1",
            "'a', NULL",
            "NULL, 1",
            "'a1', NULL",
            "NULL, NULL")) {
      sql.execute("INSERT INTO #notes (#body, #stars) VALUES (" + values + ")");
    }
    SourceTable notes = table("notes");
    assertThat(notes.key()).isEmpty();
    assertResumes(notes, 8);
    assertThat(cut(notes, 2).stream().flatMap(range -> rows(notes, range).stream()))
        .containsExactlyElementsOf(rows(notes, KeyRange.ALL));
    try (RowCursor cursor = source.read(notes, notes.columns(), KeyRange.ALL)) {
      for (Object[] row = cursor.next(); row != null; row = cursor.next()) {
        List<Object> values = Arrays.asList(row).subList(0, 4);
        Object[] hash = {cursor.keyOf(row).parts().getFirst()};
        assertThat(drain(source.lookUp(notes, notes.columns(), List.<Object[]>of(hash)), 4))
            .containsOnly(values);
      }
    }
  }

  /** Reading on from each row's key gives exactly the rows behind it. */
  protected final void assertResumes(SourceTable table, int count) {
    int width = table.columns().size();
    List<Key> keys = new ArrayList<>();
    List<RowKey> rows = new ArrayList<>();
    try (RowCursor cursor = source.read(table, table.columns(), KeyRange.ALL)) {
      for (Object[] row = cursor.next(); row != null; row = cursor.next()) {
        keys.add(cursor.keyOf(row));
        rows.add(RowKey.of(row, width));
      }
    }
    assertThat(keys).hasSize(count).doesNotHaveDuplicates();
    for (int i = 0; i < count; i++) {
      assertThat(rows(table, KeyRange.ALL.startingAfter(keys.get(i))))
          .map(row -> RowKey.of(row.toArray(), width))
          .isEqualTo(rows.subList(i + 1, count));
    }
  }

  /** As it is now. */
  protected final SourceTable table(String name) {
    return source.readSchema().stream()
        .filter(table -> table.name().equals(name))
        .collect(MoreCollectors.onlyElement());
  }

  protected final List<SourceColumn> columns() {
    return Item.COLUMNS.stream().map(items::column).toList();
  }

  protected final List<KeyRange> cut(SourceTable table, long rows) {
    List<KeyRange> ranges = new ArrayList<>();
    KeyRange rest = KeyRange.ALL;
    for (Optional<Key> bound = source.keyAfter(table, rest, rows);
        bound.isPresent();
        bound = source.keyAfter(table, rest, rows)) {
      ranges.add(rest.endingAt(bound.get()));
      rest = rest.startingAfter(bound.get());
    }
    ranges.add(rest);
    return ranges;
  }

  protected final List<List<Object>> rows(SourceTable table, KeyRange range) {
    return drain(source.read(table, table.columns(), range), table.columns().size());
  }

  private List<Item> read(KeyRange range) {
    return Lists.transform(drain(source.read(items, columns(), range), 5), Item::of);
  }

  protected static List<List<Object>> drain(RowCursor cursor, int width) {
    try (cursor) {
      List<List<Object>> rows = new ArrayList<>();
      for (Object[] row = cursor.next(); row != null; row = cursor.next()) {
        rows.add(Arrays.asList(row).subList(0, width));
      }
      return rows;
    }
  }
}

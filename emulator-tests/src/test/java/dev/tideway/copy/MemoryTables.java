package dev.tideway.copy;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.IntegerSource;
import dev.tideway.tests.simulation.Node;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/** One shard's tables, as a process sees them. */
final class MemoryTables extends IntegerSource {
  private final Node node;
  private final Map<String, NavigableMap<Long, Long>> tables;

  MemoryTables(Node node, String shard, Map<String, NavigableMap<Long, Long>> tables) {
    super(shard, tables.keySet().toArray(String[]::new));
    this.node = node;
    this.tables = tables;
  }

  TableMapping mapping(String table) {
    return MAPPER
        .map(config(), readSchema(), List.of(inSpanner(table)))
        .bySpannerName(table)
        .orElseThrow();
  }

  private NavigableMap<Long, Long> rows(SourceTable table, KeyRange range) {
    return tables
        .get(table.name())
        .subMap(
            idOf(range.after(), Long.MIN_VALUE),
            false,
            idOf(range.through(), Long.MAX_VALUE),
            true);
  }

  private static long idOf(Key key, long open) {
    return key == null ? open : Long.parseLong(key.parts().getFirst());
  }

  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    node.step("find a key", Fault.OUTAGE);
    List<Long> ids = List.copyOf(rows(table, range).keySet());
    return rows < ids.size()
        ? Optional.of(new Key(List.of(ids.get((int) rows - 1).toString())))
        : Optional.empty();
  }

  @Override
  public RowCursor read(SourceTable table, List<SourceColumn> columns, KeyRange range) {
    Iterator<Map.Entry<Long, Long>> rows = rows(table, range).entrySet().iterator();
    return new RowCursor() {
      @Override
      public Object[] next() {
        node.step("read a row", Fault.OUTAGE);
        if (!rows.hasNext()) {
          return null;
        }
        Map.Entry<Long, Long> row = rows.next();
        return new Object[] {row.getKey(), row.getValue()};
      }

      @Override
      public Key keyOf(Object[] row) {
        return new Key(List.of(row[0].toString()));
      }

      @Override
      public void close() {}
    };
  }
}

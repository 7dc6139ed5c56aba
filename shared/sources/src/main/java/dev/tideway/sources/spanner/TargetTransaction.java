package dev.tideway.sources.spanner;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.spanner.v1.KeySet;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.spanner.SchemaReader;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A writer's transaction on the target. Nothing reaches it before the commit. */
final class TargetTransaction implements ShardTransaction {
  private final SpannerDatabase database;
  private final CheckpointLock lock;
  private final Draft draft;
  private final CascadeGuard guard;

  TargetTransaction(SpannerDatabase database, CheckpointLock lock, Draft.Mode mode) {
    this.database = database;
    this.lock = lock;
    this.draft = new Draft(database, mode);
    this.guard = new CascadeGuard(database, draft);
  }

  @Override
  public Optional<Checkpoint> checkpoint() {
    return lock.checkpoint();
  }

  @Override
  public void upsert(SourceTable table, List<SourceRow> rows) throws RowException {
    draft.add(
        withMandatoryValues(table, rows).stream().map(row -> Edit.upsert(table, row)).toList());
  }

  /** A mutation must give every NOT NULL column, even where the row has a value already. */
  private List<SourceRow> withMandatoryValues(SourceTable table, List<SourceRow> rows) {
    List<SourceColumn> lacking =
        table.columns().stream()
            .filter(column ->
                column.mandatory()
                    && rows.stream().limit(1).anyMatch(row -> !row.columns().contains(column)))
            .toList();
    if (lacking.isEmpty()) {
      return rows;
    }
    Map<RowKey, SourceRow> stored =
        lock(table, Stream.concat(table.keyColumns().stream(), lacking.stream()).toList(), rows);
    return rows.stream()
        .map(row -> overlay(stored.getOrDefault(row.key(table), row), row))
        .toList();
  }

  private static SourceRow overlay(SourceRow row, SourceRow changes) {
    Map<SourceColumn, @Nullable Object> changed = new LinkedHashMap<>();
    Streams.forEachPair(changes.columns().stream(), changes.values().stream(), changed::put);
    return row.with(changed);
  }

  @Override
  public void delete(SourceTable table, List<SourceRow> keys, List<Referrer> guarded)
      throws RowException {
    List<Edit> deletes = deletes(table, keys);
    guard.check(deletes, guarded);
    draft.add(deletes);
  }

  private static List<Edit> deletes(SourceTable table, List<SourceRow> keys) {
    return keys.stream().map(key -> Edit.delete(table, key)).toList();
  }

  @Override
  public void requireUnreferred(SourceTable table, SourceRow values, List<Referrer> guarded)
      throws RowException {
    guard.check(deletes(table, find(table, values).stream().toList()), guarded);
  }

  @Override
  public Map<RowKey, SourceRow> lock(
      SourceTable table, List<SourceColumn> columns, List<SourceRow> keys) {
    KeySet wanted = Wire.keys(keys.stream().map(key -> WireRows.wireKey(table, key)).toList());
    return draft
        .readRows(
            deletes(table, keys),
            reads -> reads.read(table.name(), WireRows.names(columns), wanted))
        .stream()
        .map(wire -> new SourceRow(columns, WireRows.fromWire(columns, wire)))
        .collect(toMap(row -> row.key(table), row -> row));
  }

  @Override
  public long count(SourceTable table, SourceRow values) {
    return find(table, values).isPresent() ? 1 : 0;
  }

  @Override
  public boolean changeOne(SourceTable table, SourceRow values, Optional<SourceRow> changes)
      throws RowException {
    Optional<SourceRow> found = find(table, values);
    if (found.isPresent() && changes.isPresent()) {
      upsert(table, List.of(overlay(found.get(), changes.get())));
    } else if (found.isPresent()) {
      delete(table, List.of(found.get()), List.of());
    }
    return found.isPresent();
  }

  /** The whole row with these values. They start with its key, as every table has one, if empty. */
  private Optional<SourceRow> find(SourceTable table, SourceRow values) {
    List<SourceColumn> all =
        Stream.concat(table.keyColumns().stream(), table.columns().stream()).distinct().toList();
    return lock(table, all, List.of(values)).values().stream()
        .filter(row -> normal(row).entrySet().containsAll(normal(values).entrySet()))
        .findAny();
  }

  private static Map<String, @Nullable Object> normal(SourceRow row) {
    List<SpannerColumn> columns =
        Lists.transform(row.columns(), column -> TargetType.of(column).column());
    return new Row(
            WireRows.names(row.columns()),
            Wire.normalize(columns, WireRows.toWire(row.columns(), row.values())))
        .toMap();
  }

  @Override
  public void attempt(Writes writes) throws RowException {
    int before = draft.edits().size();
    try {
      writes.run();
    } catch (RowException e) {
      draft.keepFirst(before);
      throw e;
    }
  }

  /** A commit checks foreign keys only at its end anyway, and a rehearsal cannot put them off. */
  @Override
  public void attemptTogether(Collection<SourceTable> schema, Writes writes) throws RowException {
    attempt(writes);
  }

  /** Dead letters are stored next, which one who has lost the lock must not do. */
  @Override
  public boolean isCurrent(Collection<SourceTable> tables) {
    if (tables.isEmpty()) {
      return true;
    }
    Map<String, String> versions = SchemaReader.versions(database);
    lock.requireHeld();
    return tables.stream().allMatch(table -> table.version().equals(versions.get(table.name())));
  }

  @Override
  public void commit(Optional<Checkpoint> next) {
    draft.commit(lock, next);
  }

  @Override
  public void close() {
    lock.close();
  }
}

package dev.tideway.core.schema;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table of the source.
 *
 * @param name preceded by its schema and a dot, unless that is the shard's own
 * @param schema empty for the shard's own
 * @param key the primary key, else a unique index of NOT NULL columns, else empty
 * @param triggerTargets the names of the tables that its triggers write to
 * @param partitionOf the table whose rows include its own; empty when there is none
 * @param estimatedRows a statistic, which may be far off
 * @param version changes whenever its definition does
 * @param concealment why the user may be shown other rows or values than it holds, and what to do;
 *     empty when there is no such doubt
 */
public record SourceTable(
    String name,
    String schema,
    List<SourceColumn> columns,
    List<String> key,
    List<Index> indexes,
    List<ForeignKey> foreignKeys,
    Set<Trait> traits,
    Set<String> triggerTargets,
    String partitionOf,
    long estimatedRows,
    String version,
    String concealment) {
  /** What sets a table apart from a plain one. */
  public enum Trait {
    NO_TRANSACTIONS,
    /** Other tables inherit from it. Their rows are not its own. */
    INHERITED,
    /** Or rules. */
    TRIGGERS,
    /** The user may not see its triggers, if it has any. */
    HIDDEN_TRIGGERS,
    /**
     * Its triggers may write to tables that their code, as far as it can be read, does not name.
     */
    OPAQUE_TRIGGERS,
    DEFERRABLE_KEY,
    /** Its values can be added to, but not set. */
    COUNTERS,
    /** Some columns have one value for all rows whose keys begin alike. */
    STATIC_COLUMNS,
    /**
     * Some that go off with foreign keys are not among its own: a deferrable index, or a key to or
     * from another database.
     */
    UNSEEN_CONSTRAINTS
  }

  public static SourceTable plain(String name, List<SourceColumn> columns, List<String> key) {
    return new SourceTable(
        name, "", columns, key, List.of(), List.of(), Set.of(), Set.of(), "", 0, "", "");
  }

  /** The columns of each unique index other than the key. */
  public List<List<String>> otherUniqueKeys() {
    return indexes.stream().filter(Index::unique).map(Index::columns).toList();
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public String nameInSchema() {
    return schema.isEmpty() ? name : name.substring(schema.length() + 1);
  }

  public SourceColumn column(String column) {
    return columns.stream()
        .filter(candidate -> candidate.name().equals(column))
        .findFirst()
        .orElseThrow();
  }

  public List<SourceColumn> keyColumns() {
    return key.stream().map(this::column).toList();
  }

  /** The columns of a row that is read or written: the key's come first. */
  public List<SourceColumn> keyColumnsAnd(List<SourceColumn> others) {
    return Stream.concat(keyColumns().stream(), others.stream()).distinct().toList();
  }
}

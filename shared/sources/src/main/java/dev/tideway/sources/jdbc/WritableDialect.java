package dev.tideway.sources.jdbc;

import com.google.common.base.Strings;
import dev.tideway.core.schema.SourceTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Everything in which writing to one SQL database differs from the next, for one shard. */
public interface WritableDialect extends SqlDialect {

  /** Statements that turn a behaviour off, and on again. */
  record Switch(String off, String on) {
    /** The standard's, for {@link #deferrableChecks}. */
    public static final Switch DEFERRAL =
        new Switch("SET CONSTRAINTS ALL DEFERRED", "SET CONSTRAINTS ALL IMMEDIATE");
  }

  /** What makes a SELECT lock its rows until the transaction ends. */
  record Locking(String afterTable, String atEnd) {}

  /**
   * How the checkpoint table is spelled.
   *
   * @param text a type that compares exactly, with %d for its length
   * @param options follows the CREATE TABLE, so that the table has transactions
   * @param noShard what is stored for a shard without an id
   */
  record CheckpointTypes(
      String text, String integer, String flag, String options, String noShard) {}

  /** How a row is written whose key may exist. */
  sealed interface Upsert {
    /**
     * By a clause after an INSERT of many rows.
     *
     * @param sql the clause, from the key's columns and those to update
     * @param firesOnAnyUniqueKey whether a table's other unique indexes set it off too
     */
    record Clause(BiFunction<List<String>, List<String>, String> sql, boolean firesOnAnyUniqueKey)
        implements Upsert {}

    /**
     * By a MERGE. Each row then is a statement, sent in batches: in a list of rows, these databases
     * first convert each column's values to one type, and that may round them.
     *
     * @param oneRow a query that gives one row
     * @param end what must follow the statement
     */
    record Merge(String oneRow, String end) implements Upsert {}
  }

  /**
   * By table, text that changes whenever its definition does. It covers at least these tables, or
   * all when none is given.
   */
  Map<String, String> versions(Connection connection, Collection<SourceTable> tables)
      throws SQLException;

  /** An INSERT of rows such as {@code (?, ?), (?, ?)}. All names are quoted. */
  default String insert(String table, List<String> columns, String rows) {
    return "INSERT INTO " + table + " (" + String.join(", ", columns) + ") VALUES " + rows;
  }

  Upsert upsert();

  default Locking locking() {
    return new Locking("", " FOR UPDATE");
  }

  /** A statement that keeps other writers out of a table until the transaction ends. */
  default String lockTable(SourceTable table) {
    return "LOCK TABLE " + rowsOf(table) + " IN SHARE ROW EXCLUSIVE MODE";
  }

  /** If not, its savepoints last until the transaction ends. */
  default boolean releasesSavepoints() {
    return true;
  }

  /** For the immediate checking of constraints that can be deferred. */
  default Optional<Switch> deferrableChecks() {
    return Optional.empty();
  }

  default Optional<Switch> foreignKeyChecks() {
    return Optional.empty();
  }

  default Optional<Switch> triggers() {
    return Optional.empty();
  }

  /**
   * For the table's own numbering of rows, where it must be off for an insert to give the number.
   */
  default Optional<Switch> numbering(SourceTable table) {
    return Optional.empty();
  }

  /** Follows the word UPDATE or DELETE, where {@link #whereOne} alone cannot keep it to one row. */
  default String onlyOne() {
    return "";
  }

  /**
   * Follows the table in an UPDATE or a DELETE, and its SET, so that one row that meets the
   * condition is changed.
   */
  String whereOne(SourceTable table, String condition);

  /** Whether a backslash escapes within a plain string literal, and double quotes make one too. */
  default boolean hasBackslashEscapes() {
    return false;
  }

  /** EXPLAIN checks a statement's privileges, and runs nothing. Class 42 is for access rules. */
  @Override
  default boolean permits(Connection connection, SourceTable table, String privilege, String probe)
      throws SQLException {
    return passes(
        connection,
        "EXPLAIN " + probe,
        error -> Strings.nullToEmpty(error.getSQLState()).matches("42(000|501)"));
  }

  /** Returns a line for each sequence that it moved. */
  List<String> advanceSequences(Connection connection, List<SourceTable> tables)
      throws SQLException;

  /** The GRANT statements that {@link #advanceSequences} and {@link #numbering} lack. */
  default List<String> missingSequenceGrants(Connection connection, List<SourceTable> tables)
      throws SQLException {
    return List.of();
  }

  /** In the shard's own schema. */
  boolean hasTable(Connection connection, String name) throws SQLException;

  CheckpointTypes checkpointTypes();
}

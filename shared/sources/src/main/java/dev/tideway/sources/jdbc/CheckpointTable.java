package dev.tideway.sources.jdbc;

import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The shard's checkpoint table. Times are RFC 3339 text, which no time zone setting can shift. */
final class CheckpointTable {
  private static final List<String> KEY =
      List.of("spanner_database", "change_stream", "logical_shard");
  private static final String WHERE =
      " WHERE spanner_database = ? AND change_stream = ? AND logical_shard = ?";

  /** Marks a row that exists only to be locked. */
  private static final long NO_EPOCH = 0;

  private final WritableDialect dialect;
  private final CheckpointId id;
  private final String table;

  CheckpointTable(WritableDialect dialect, CheckpointId id) {
    this.dialect = dialect;
    this.id = id;
    this.table = dialect.table(id.table());
  }

  String ddl() {
    WritableDialect.CheckpointTypes types = dialect.checkpointTypes();
    IntFunction<String> text = types.text()::formatted;
    List<String> columns =
        List.of(
            "spanner_database " + text.apply(255),
            "change_stream " + text.apply(128),
            "logical_shard " + text.apply(255),
            "epoch " + types.integer(),
            "through " + text.apply(40),
            "applied " + types.integer(),
            "rejected " + types.integer(),
            "mends " + types.integer(),
            "sealed " + types.flag());
    return "CREATE TABLE %s (%s NOT NULL, PRIMARY KEY %s)%s"
        .formatted(table, String.join(" NOT NULL, ", columns), Sql.tuple(KEY), types.options());
  }

  Optional<Checkpoint> read(Connection connection) throws SQLException {
    return select(connection, new WritableDialect.Locking("", "")).filter(CheckpointTable::isReal);
  }

  /** Locks the row, which is first made if it is missing: an absent row locks nothing. */
  Optional<Checkpoint> lock(Connection connection) throws SQLException {
    Optional<Checkpoint> row = select(connection, dialect.locking());
    if (row.isEmpty()) {
      insertPlaceholder(connection);
      row = select(connection, dialect.locking());
    }
    return row.filter(CheckpointTable::isReal);
  }

  /**
   * Another writer may be doing the same. Only a database that upserts by a clause may end the
   * transaction for that.
   */
  private void insertPlaceholder(Connection connection) throws SQLException {
    List<String> columns =
        Stream.concat(
                Stream.of("epoch", "through", "applied", "rejected", "mends", "sealed"),
                KEY.stream())
            .toList();
    String unlessPresent =
        dialect.upsert() instanceof WritableDialect.Upsert.Clause clause
            ? clause.sql().apply(KEY, List.of())
            : "";
    try {
      write(
          connection,
          dialect.insert(table, columns, "(?, ?, ?, ?, ?, ?, ?, ?, ?)") + unlessPresent,
          new Checkpoint(NO_EPOCH, Instant.EPOCH, 0, 0));
    } catch (SQLException e) {
      if (dialect.classify(e) != SqlDialect.ErrorKind.CONFLICT) {
        throw e;
      }
    }
  }

  void save(Connection connection, Checkpoint next) throws SQLException {
    write(
        connection,
        "UPDATE "
            + table
            + " SET epoch = ?, through = ?, applied = ?, rejected = ?, mends = ?, sealed = ?"
            + WHERE,
        next);
  }

  private static boolean isReal(Checkpoint row) {
    return row.epoch() != NO_EPOCH;
  }

  private Optional<Checkpoint> select(Connection connection, WritableDialect.Locking locking)
      throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT epoch, through, applied, rejected, mends, sealed FROM "
                + table
                + locking.afterTable()
                + WHERE
                + locking.atEnd())) {
      bindKey(query, 1);
      try (ResultSet row = query.executeQuery()) {
        return row.next()
            ? Optional.of(
                new Checkpoint(
                    row.getLong(1),
                    Checkpoint.parseThrough(row.getString(2)),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getBoolean(6)))
            : Optional.empty();
      }
    }
  }

  private void write(Connection connection, String sql, Checkpoint row) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setLong(1, row.epoch());
      statement.setString(2, row.through().toString());
      statement.setLong(3, row.applied());
      statement.setLong(4, row.rejected());
      statement.setLong(5, row.mends());
      statement.setBoolean(6, row.sealed());
      bindKey(statement, 7);
      statement.execute();
    }
  }

  private void bindKey(PreparedStatement statement, int first) throws SQLException {
    statement.setString(first, id.spannerDatabase());
    statement.setString(first + 1, id.stream());
    statement.setString(
        first + 2, id.shard().isEmpty() ? dialect.checkpointTypes().noShard() : id.shard());
  }
}

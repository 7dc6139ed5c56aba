package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.schema.SourceColumn;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement under construction: its text, and the values bound to its placeholders. */
public final class Sql {
  private final StringBuilder text = new StringBuilder();
  private final List<JdbcType> types = new ArrayList<>();
  private final List<@Nullable Object> values = new ArrayList<>();

  Sql(String start) {
    text.append(start);
  }

  /**
   * Runs a statement that has no values. It is not prepared, as SQL Server would then undo a SET at
   * its end.
   */
  public static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @CanIgnoreReturnValue
  Sql append(String more) {
    text.append(more);
    return this;
  }

  /** Gives the next placeholder its value. */
  void bind(JdbcType type, @Nullable Object value) {
    types.add(type);
    values.add(value);
  }

  /** Gives the next placeholders the leading values of each row. */
  @CanIgnoreReturnValue
  Sql bindRows(List<JdbcType> rowTypes, List<@Nullable Object[]> rows) {
    for (@Nullable Object[] row : rows) {
      for (int i = 0; i < rowTypes.size(); i++) {
        bind(rowTypes.get(i), row[i]);
      }
    }
    return this;
  }

  /**
   * Appends the condition that some columns, each after a prefix, equal the leading values of one
   * of the rows.
   */
  @CanIgnoreReturnValue
  Sql appendIn(
      SqlDialect dialect,
      String prefix,
      List<SourceColumn> columns,
      List<@Nullable Object[]> rows) {
    List<JdbcType> rowTypes = columns.stream().map(JdbcType::of).toList();
    List<String> placeholders = Lists.transform(rowTypes, JdbcType::placeholder);
    List<String> names = Lists.transform(columns, column -> prefix + dialect.quote(column.name()));
    Optional<String> list =
        columns.size() == 1
            ? Optional.of("(" + repeat(placeholders.getFirst(), rows.size()) + ")")
            : dialect.rowList(repeat(tuple(placeholders), rows.size()));
    append(
        list.isPresent()
            ? tuple(names) + " IN " + list.get()
            : "("
                + String.join(
                    " OR ", Collections.nCopies(rows.size(), allEqual(names, placeholders)))
                + ")");
    return bindRows(rowTypes, rows);
  }

  PreparedStatement prepare(Connection connection) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(text.toString());
    try {
      bindTo(statement);
      return statement;
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  /** Returns the number of rows that it matched. */
  @CanIgnoreReturnValue
  int execute(Connection connection) throws SQLException {
    try (StatementCache once = new StatementCache(connection)) {
      return execute(once);
    }
  }

  @CanIgnoreReturnValue
  int execute(StatementCache prepared) throws SQLException {
    PreparedStatement statement = prepared.statement(text.toString());
    bindTo(statement);
    // A trigger's results come before the statement's own count, and before its error.
    int matched = -1;
    for (boolean rows = statement.execute(); ; rows = statement.getMoreResults()) {
      int count = rows ? matched : statement.getUpdateCount();
      if (!rows && count < 0) {
        return matched;
      }
      matched = count;
    }
  }

  /** Runs statements in order. Neighbours with the same text go as one batch. */
  static void executeAll(StatementCache prepared, List<Sql> statements) throws SQLException {
    if (statements.size() == 1) {
      statements.getFirst().execute(prepared);
      return;
    }
    for (int next = 0; next < statements.size(); ) {
      StringBuilder text = statements.get(next).text;
      PreparedStatement batch = prepared.statement(text.toString());
      try {
        batch.clearBatch();
        for (; next < statements.size() && statements.get(next).text.compareTo(text) == 0; next++) {
          statements.get(next).bindTo(batch);
          batch.addBatch();
        }
        batch.executeBatch();
      } catch (BatchUpdateException e) {
        // Its own message quotes the whole statement.
        throw requireNonNullElse(e.getNextException(), e);
      }
    }
  }

  private void bindTo(PreparedStatement statement) throws SQLException {
    for (int i = 0; i < types.size(); i++) {
      types.get(i).bind(statement, i + 1, values.get(i));
    }
  }

  /** For small results. */
  List<@Nullable Object[]> query(Connection connection, List<JdbcType> columns)
      throws SQLException {
    try (StatementCache once = new StatementCache(connection)) {
      return query(once, columns);
    }
  }

  List<@Nullable Object[]> query(StatementCache prepared, List<JdbcType> columns)
      throws SQLException {
    PreparedStatement statement = prepared.statement(text.toString());
    bindTo(statement);
    try (ResultSet result = statement.executeQuery()) {
      List<@Nullable Object[]> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(readRow(result, columns));
      }
      return rows;
    }
  }

  /** Some rows after the skipped ones. Where SQL cannot skip rows, they are fetched and dropped. */
  List<@Nullable Object[]> slice(
      Connection connection, SqlDialect dialect, List<JdbcType> columns, long skipped, int kept)
      throws SQLException {
    String clause = dialect.slice(skipped, kept);
    if (!clause.isEmpty()) {
      return append(clause).query(connection, columns);
    }
    try (PreparedStatement statement = prepare(connection)) {
      statement.setMaxRows(Ints.saturatedCast(skipped + kept));
      try (ResultSet result = statement.executeQuery()) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (long seen = 0; rows.size() < kept && result.next(); seen++) {
          if (seen >= skipped) {
            rows.add(readRow(result, columns));
          }
        }
        return rows;
      }
    }
  }

  /** Whether a query for a constant gives any row. */
  boolean findsAny(Connection connection, SqlDialect dialect) throws SQLException {
    return !append(" ORDER BY 1").slice(connection, dialect, List.of(), 0, 1).isEmpty();
  }

  static String allEqual(List<String> left, List<String> right) {
    return Streams.zip(left.stream(), right.stream(), (one, other) -> one + " = " + other)
        .collect(joining(" AND "));
  }

  static @Nullable Object[] readRow(ResultSet result, List<JdbcType> columns) throws SQLException {
    @Nullable Object[] row = new Object[columns.size()];
    for (int i = 0; i < row.length; i++) {
      row[i] = columns.get(i).reader().read(result, i + 1);
    }
    return row;
  }

  static String tuple(List<String> items) {
    return "(" + String.join(", ", items) + ")";
  }

  static String repeat(String row, int times) {
    return String.join(", ", Collections.nCopies(times, row));
  }
}

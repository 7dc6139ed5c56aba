package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.tideway.core.schema.SourceTable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a database's catalog into rows of text. */
public final class CatalogQuery {
  /** One row, by column label in any letter case. */
  public record CatalogRow(Map<String, String> fields) {
    /** Empty for NULL. */
    public String text(String label) {
      return requireNonNull(fields.get(label), label);
    }

    /** Minus one for NULL. */
    public long number(String label) {
      return text(label).isEmpty() ? -1 : new BigDecimal(text(label)).longValue();
    }

    /** With more fields, each a label and then its value. */
    public CatalogRow with(Object... pairs) {
      Map<String, String> more = new HashMap<>(fields);
      for (int i = 0; i < pairs.length; i += 2) {
        more.put((String) pairs[i], pairs[i + 1].toString());
      }
      return new CatalogRow(more);
    }

    /** With NULL in those of the fields that it lacks. */
    CatalogRow orNull(List<String> labels) {
      Map<String, String> more = new HashMap<>(fields);
      labels.forEach(label -> more.putIfAbsent(label, ""));
      return new CatalogRow(more);
    }

    public boolean flag(String label) {
      return Set.of("t", "true", "1").contains(Ascii.toLowerCase(text(label)));
    }
  }

  private static final int MAX_NAMED_TABLES = 500;

  private CatalogQuery() {}

  /** The rows, in order, grouped by their {@code table_name}. The one parameter is the schema. */
  public static Map<String, List<CatalogRow>> byTable(
      Connection connection, String sql, String schema) throws SQLException {
    return group(rows(connection, sql, schema), "table_name");
  }

  public static List<CatalogRow> rows(Connection connection, String sql, String... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      return rows(statement.executeQuery());
    }
  }

  /** Closes the result. */
  public static List<CatalogRow> rows(ResultSet result) throws SQLException {
    try (result) {
      List<CatalogRow> rows = new ArrayList<>();
      ResultSetMetaData shape = result.getMetaData();
      while (result.next()) {
        Map<String, String> fields = new HashMap<>();
        for (int i = 1; i <= shape.getColumnCount(); i++) {
          fields.put(
              Ascii.toLowerCase(shape.getColumnLabel(i)), Strings.nullToEmpty(result.getString(i)));
        }
        rows.add(new CatalogRow(fields));
      }
      return rows;
    }
  }

  public static boolean findsAny(Connection connection, String sql, String... parameters)
      throws SQLException {
    return !rows(connection, sql, parameters).isEmpty();
  }

  /** The first row of a query that always gives one. */
  public static CatalogRow row(Connection connection, String sql, String... parameters)
      throws SQLException {
    return rows(connection, sql, parameters).getFirst();
  }

  /**
   * As {@link #versions(Connection, String, List)}, from a query whose one parameter is the schema
   * and that ends in a condition. It is kept to the tables, which {@code column} names, when they
   * are few. Each of their names is bound to a {@code placeholder}.
   */
  public static Map<String, String> versions(
      Connection connection,
      String sql,
      String schema,
      String column,
      String placeholder,
      Collection<SourceTable> tables)
      throws SQLException {
    List<String> names =
        tables.size() > MAX_NAMED_TABLES
            ? List.of()
            : tables.stream().map(SourceTable::nameInSchema).toList();
    String only =
        names.isEmpty()
            ? ""
            : " AND " + column + " IN (" + Sql.repeat(placeholder, names.size()) + ")";
    return versions(
        connection, sql + only, Stream.concat(Stream.of(schema), names.stream()).toList());
  }

  /** From a query that gives table_name and version. */
  public static Map<String, String> versions(
      Connection connection, String sql, List<String> parameters) throws SQLException {
    return rows(connection, sql, parameters.toArray(String[]::new)).stream()
        .collect(toMap(row -> row.text("table_name"), row -> row.text("version"), String::concat));
  }

  static Map<String, List<CatalogRow>> group(List<CatalogRow> rows, String label) {
    return rows.stream()
        .collect(groupingBy(row -> row.text(label), LinkedHashMap::new, Collectors.toList()));
  }
}

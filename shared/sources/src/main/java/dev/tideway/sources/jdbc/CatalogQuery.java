package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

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

    public boolean flag(String label) {
      return Set.of("t", "true", "1").contains(text(label));
    }
  }

  private CatalogQuery() {}

  /** The rows, in order, grouped by their {@code table_name}. The one parameter is the schema. */
  public static Map<String, List<CatalogRow>> byTable(
      Connection connection, String sql, String schema) throws SQLException {
    return group(rows(connection, sql, schema), "table_name");
  }

  public static List<CatalogRow> rows(Connection connection, String sql, String... parameters)
      throws SQLException {
    List<CatalogRow> rows = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      try (ResultSet result = statement.executeQuery()) {
        ResultSetMetaData shape = result.getMetaData();
        while (result.next()) {
          Map<String, String> fields = new HashMap<>();
          for (int i = 1; i <= shape.getColumnCount(); i++) {
            fields.put(
                Ascii.toLowerCase(shape.getColumnLabel(i)),
                Strings.nullToEmpty(result.getString(i)));
          }
          rows.add(new CatalogRow(fields));
        }
      }
    }
    return rows;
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

package dev.tideway.tests.kit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Gives Spanner the source's tables and foreign keys, from what plain JDBC says of them. */
public final class Mirror {
  private Mirror() {}

  /** Returns the number of foreign keys. A table without a key gets synth_id. */
  @CanIgnoreReturnValue
  public static int create(Scenario scenario, List<String> tables) throws SQLException {
    StringJoiner ddl = new StringJoiner(";");
    List<String> references = new ArrayList<>();
    String database = scenario.shard().name();
    try (Connection connection = scenario.shard().connect()) {
      DatabaseMetaData catalog = connection.getMetaData();
      for (String table : tables) {
        StringJoiner columns = new StringJoiner(", ");
        try (ResultSet column = catalog.getColumns(database, null, table, null)) {
          while (column.next()) {
            columns.add(
                "`"
                    + column.getString("COLUMN_NAME")
                    + "` "
                    + typeOf(column)
                    + (column.getInt("NULLABLE") == 0 ? " NOT NULL" : ""));
          }
        }
        Map<Integer, String> key = new TreeMap<>();
        try (ResultSet part = catalog.getPrimaryKeys(database, null, table)) {
          while (part.next()) {
            key.put(part.getInt("KEY_SEQ"), part.getString("COLUMN_NAME"));
          }
        }
        if (key.isEmpty()) {
          columns.add("synth_id STRING(50)");
          key.put(1, "synth_id");
        }
        ddl.add(
            "CREATE TABLE %s (%s) PRIMARY KEY (%s)"
                .formatted(table, columns, String.join(", ", key.values())));
        try (ResultSet link = catalog.getImportedKeys(database, null, table)) {
          while (link.next()) {
            references.add(
                "ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s (%s)"
                    .formatted(
                        table,
                        link.getString("FKCOLUMN_NAME"),
                        link.getString("PKTABLE_NAME"),
                        link.getString("PKCOLUMN_NAME")));
          }
        }
      }
    }
    references.forEach(ddl::add);
    scenario.spanner(ddl.toString());
    return references.size();
  }

  private static String typeOf(ResultSet column) throws SQLException {
    String name = column.getString("TYPE_NAME");
    if (name.equalsIgnoreCase("year") || name.equals("GEOMETRY")) {
      return name.equals("GEOMETRY") ? "STRING(MAX)" : "INT64";
    }
    return switch (column.getInt("DATA_TYPE")) {
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> "INT64";
      case Types.DECIMAL, Types.NUMERIC -> "NUMERIC";
      case Types.BIT, Types.BOOLEAN -> "BOOL";
      case Types.DATE -> "DATE";
      case Types.TIMESTAMP -> "TIMESTAMP";
      case Types.BINARY, Types.LONGVARBINARY -> "BYTES(MAX)";
      case Types.ARRAY -> "ARRAY<STRING(MAX)>";
      default -> "STRING(MAX)";
    };
  }
}

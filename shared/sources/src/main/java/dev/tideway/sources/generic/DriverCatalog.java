package dev.tideway.sources.generic;

import com.google.common.collect.Multimaps;
import dev.tideway.core.PreflightException;
import dev.tideway.sources.jdbc.CatalogQuery;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.SchemaRows;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Describes one schema from {@link DatabaseMetaData}. */
final class DriverCatalog {
  private static final String PRIMARY_KEY = "(primary key)";

  private final DatabaseMetaData metadata;
  private final @Nullable String catalog;

  /** Null in a database that has no schemas. */
  private final @Nullable String schema;

  private final SchemaRows rows =
      new SchemaRows(
          new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), List.of());

  private interface Question {
    ResultSet ask() throws SQLException;
  }

  /** With an empty {@code namespace}, the connection's own schema. */
  DriverCatalog(Connection connection, String namespace) throws SQLException {
    this.metadata = connection.getMetaData();
    boolean hasSchemas = metadata.supportsSchemasInDataManipulation();
    this.catalog = hasSchemas || namespace.isEmpty() ? connection.getCatalog() : namespace;
    this.schema = !hasSchemas ? null : namespace.isEmpty() ? currentSchema(connection) : namespace;
  }

  private static String currentSchema(Connection connection) throws SQLException {
    try {
      String current = connection.getSchema();
      if (current != null) {
        return current;
      }
    } catch (SQLFeatureNotSupportedException | AbstractMethodError e) {
      // The user must say, as when there is none.
    }
    throw new PreflightException(
        "The driver names no current schema. Give the one to read as namespace.");
  }

  SchemaRows read() throws SQLException {
    Set<String> names = new TreeSet<>();
    for (CatalogRow table :
        inSchema(() -> metadata.getTables(catalog, schema, "%", null), "table_schem")) {
      if (table.text("table_type").matches("(BASE |PARTITIONED )?TABLE")) {
        names.add(table.text("table_name"));
      }
    }
    for (CatalogRow column :
        inSchema(() -> metadata.getColumns(catalog, schema, "%", "%"), "table_schem")) {
      boolean generated = "YES".equals(column.fields().get("is_generatedcolumn"));
      rows.columns()
          .add(
              column.with(
                  "nullable",
                  !column.text("is_nullable").equals("NO"),
                  "is_generated",
                  generated,
                  "has_default",
                  !column.text("column_def").isEmpty()));
    }
    var columns = Multimaps.index(rows.columns(), column -> column.text("table_name"));
    for (String name : names) {
      long estimate = addIndexes(name, columns.get(name));
      addForeignKeys(name);
      rows.tables()
          .add(new CatalogRow(Map.of()).with("table_name", name, "estimated_rows", estimate));
    }
    return rows;
  }

  /** Returns the most rows that a statistic speaks of. */
  private long addIndexes(String table, List<CatalogRow> described) throws SQLException {
    List<CatalogRow> declared =
        ordered(optional(() -> metadata.getPrimaryKeys(catalog, schema, table)), "key_seq");

    // Some databases allow NULL in a primary key, and no range would hold such a row.
    boolean nullable =
        described.stream()
            .anyMatch(column ->
                column.flag("nullable")
                    && columnNames(declared).contains(column.text("column_name")));
    List<CatalogRow> key = nullable ? List.of() : declared;
    key.forEach(part ->
        rows.indexes()
            .add(
                part.with(
                    "key_name",
                    PRIMARY_KEY,
                    "is_primary",
                    true,
                    "is_unique",
                    true,
                    "is_partial",
                    false)));
    List<CatalogRow> parts =
        optional(() -> metadata.getIndexInfo(catalog, schema, table, false, true));
    List<String> columns = columnNames(described);
    for (var index :
        Multimaps.index(ordered(parts, "ordinal_position"), part -> part.text("index_name"))
            .asMap()
            .entrySet()) {
      if (index.getKey().isEmpty() || columnNames(index.getValue()).equals(columnNames(key))) {
        continue;
      }
      for (CatalogRow part : index.getValue()) {
        boolean plain = columns.contains(part.text("column_name"));
        rows.indexes()
            .add(
                part.with(
                    "key_name",
                    index.getKey(),
                    "column_name",
                    plain ? part.text("column_name") : "",
                    "is_primary",
                    false,
                    "is_unique",
                    !part.flag("non_unique"),
                    "is_partial",
                    !plain || !part.text("filter_condition").isEmpty()));
      }
    }
    return parts.stream().mapToLong(part -> part.number("cardinality")).max().orElse(0);
  }

  private void addForeignKeys(String table) throws SQLException {
    // The parts of a key without a name are told apart by where their numbers start again.
    Map<String, Integer> unnamed = new HashMap<>();
    List<CatalogRow> parts = new ArrayList<>();
    for (CatalogRow part :
        inSchema(() -> metadata.getImportedKeys(catalog, schema, table), "pktable_schem")) {
      String parent = part.text("pktable_name");
      String name =
          part.text("fk_name").isEmpty()
              ? table
                  + "_"
                  + parent
                  + "_"
                  + unnamed.merge(parent + " " + part.text("key_seq"), 1, Integer::sum)
              : part.text("fk_name");
      String rule =
          switch ((int) part.number("delete_rule")) {
            case DatabaseMetaData.importedKeyCascade -> "CASCADE";
            case DatabaseMetaData.importedKeySetNull, DatabaseMetaData.importedKeySetDefault ->
                "SET";
            default -> "";
          };
      parts.add(
          part.with(
              "table_name",
              table,
              "key_name",
              name,
              "column_name",
              part.text("fkcolumn_name"),
              "parent_table",
              parent,
              "parent_column",
              part.text("pkcolumn_name"),
              "delete_rule",
              rule));
    }
    rows.foreignKeys().addAll(ordered(parts, "key_seq"));
  }

  /** A schema's name counts as a pattern, in which an underscore matches others too. */
  private List<CatalogRow> inSchema(Question question, String label) throws SQLException {
    return optional(question).stream()
        .filter(row -> schema == null || row.text(label).equals(schema))
        .toList();
  }

  /** A database may have no keys or indexes at all. */
  private static List<CatalogRow> optional(Question question) throws SQLException {
    try {
      return CatalogQuery.rows(question.ask());
    } catch (SQLFeatureNotSupportedException e) {
      return List.of();
    }
  }

  private static List<CatalogRow> ordered(List<CatalogRow> parts, String label) {
    return parts.stream().sorted(Comparator.comparingLong(part -> part.number(label))).toList();
  }

  private static List<String> columnNames(Collection<CatalogRow> parts) {
    return parts.stream().map(part -> part.text("column_name")).toList();
  }
}

package dev.tideway.spanner;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Enums;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.tideway.core.Names;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.value.SpannerType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a Spanner database's tables from its information schema, in either dialect. */
public final class SchemaReader {
  /** Stands for the default value of an identity column. */
  public static final String IDENTITY = "IDENTITY";

  private static final String USER_SCHEMAS =
      " NOT IN ('INFORMATION_SCHEMA', 'SPANNER_SYS', 'information_schema', 'spanner_sys', 'pg_catalog')";
  private static final ImmutableMap<String, SpannerType> POSTGRESQL_TYPES =
      ImmutableMap.<String, SpannerType>builder()
          .put("bigint", SpannerType.INT64)
          .put("real", SpannerType.FLOAT32)
          .put("double precision", SpannerType.FLOAT64)
          .put("numeric", SpannerType.PG_NUMERIC)
          .put("boolean", SpannerType.BOOL)
          .put("character varying", SpannerType.STRING)
          .put("text", SpannerType.STRING)
          .put("bytea", SpannerType.BYTES)
          .put("date", SpannerType.DATE)
          .put("timestamp with time zone", SpannerType.TIMESTAMP)
          .put("spanner.commit_timestamp", SpannerType.TIMESTAMP)
          .put("jsonb", SpannerType.PG_JSONB)
          .put("uuid", SpannerType.UUID)
          .buildOrThrow();

  /** Either dialect's, with or without a vector's length. */
  private static final Pattern ARRAY = Pattern.compile("ARRAY<(.*?)>(?:\\(vector.*)?|(.*)\\[].*");

  private final SpannerDatabase database;
  private final Dialect dialect;

  private SchemaReader(SpannerDatabase database) {
    this.database = database;
    this.dialect = database.dialect();
  }

  public static List<SpannerTable> read(SpannerDatabase database) {
    return new SchemaReader(database).tables();
  }

  /** In the default schema. */
  public static boolean hasTable(SpannerDatabase database, String name) {
    Dialect dialect = database.dialect();
    Query query =
        new Query(
            "SELECT table_schema FROM information_schema.tables WHERE table_name = "
                + dialect.parameter(1),
            new Query.Parameter(SpannerType.STRING, name));
    return database.read(reads -> reads.query(query)).stream()
        .anyMatch(row -> dialect.tableName(String.valueOf(row.getFirst()), name).equals(name));
  }

  /**
   * By table, what changes with its columns and with any foreign key. It costs less than reading
   * the tables.
   */
  public static Map<String, String> versions(SpannerDatabase database) {
    SchemaReader reader = new SchemaReader(database);
    String references = fingerprint(reader.references());
    return Maps.transformValues(
        reader.byTable(reader.columns()), columns -> fingerprint(columns) + references);
  }

  private static String fingerprint(List<Map<String, String>> rows) {
    return Names.fingerprint(
        rows.stream().map(row -> new TreeMap<>(row).toString()).sorted().toList());
  }

  /** By table, the generated columns that are not stored, and so can only be queried. */
  public static SetMultimap<String, String> unstoredColumns(SpannerDatabase database) {
    SchemaReader reader = new SchemaReader(database);
    return reader.columns().stream()
        .filter(row -> reader.column(row).generated() && field(row, "is_stored").equals("NO"))
        .collect(
            ImmutableSetMultimap.toImmutableSetMultimap(
                reader::tableOf, row -> field(row, "column_name")));
  }

  private List<Map<String, String>> columns() {
    return view("columns", "table_schema", "ordinal_position");
  }

  private List<Map<String, String>> references() {
    return view("referential_constraints", "constraint_schema", "constraint_name");
  }

  private List<SpannerTable> tables() {
    var columns = byTable(columns());
    var indexColumns = byTable(view("index_columns", "table_schema", "ordinal_position"));
    Map<String, List<ForeignKey>> foreignKeys =
        foreignKeys().stream().collect(groupingBy(ForeignKey::table));
    Supplier<Set<String>> unique = Suppliers.memoize(this::uniqueIndexes);
    List<SpannerTable> tables = new ArrayList<>();
    for (Map<String, String> row : view("tables", "table_schema", "table_name")) {
      if (!field(row, "table_type").equals("BASE TABLE")) {
        continue;
      }
      String name = tableOf(row);
      List<String> key = key(indexColumns, name);
      List<ForeignKey> references = new ArrayList<>(foreignKeys.getOrDefault(name, List.of()));
      if (!field(row, "parent_table_name").isEmpty()
          && !field(row, "interleave_type").equals("IN")) {
        String parentName = field(row, "parent_table_name");
        String parent =
            parentName.contains(".")
                ? parentName
                : dialect.tableName(field(row, "table_schema"), parentName);
        List<String> parentKey = key(indexColumns, parent);
        references.add(
            new ForeignKey(
                ForeignKey.INTERLEAVING,
                name,
                key.subList(0, parentKey.size()),
                parent,
                parentKey,
                ForeignKey.rule(field(row, "on_delete_action"))));
      }
      var secondary =
          indexColumns.getOrDefault(name, List.of()).stream()
              .filter(column -> !isPrimary(column))
              .toList();
      long indexes =
          secondary.stream().map(column -> field(column, "index_name")).distinct().count();
      tables.add(
          new SpannerTable(
              name,
              columns.getOrDefault(name, List.of()).stream().map(this::column).toList(),
              key,
              references,
              secondary.stream()
                  .filter(column ->
                      unique.get().contains(name + " " + field(column, "index_name"))
                          && !field(column, "ordinal_position").isEmpty())
                  .collect(
                      groupingBy(
                          column -> field(column, "index_name"),
                          Collectors.mapping(column -> field(column, "column_name"), toSet())))
                  .values()
                  .stream()
                  .toList(),
              secondary.size() + (int) indexes * key.size()));
    }
    return tables;
  }

  private Set<String> uniqueIndexes() {
    return view("indexes", "table_schema", "index_name").stream()
        .filter(row -> Set.of("true", "YES").contains(field(row, "is_unique")))
        .map(row -> tableOf(row) + " " + field(row, "index_name"))
        .collect(toSet());
  }

  private static List<String> key(
      Map<String, List<Map<String, String>>> indexColumns, String table) {
    return indexColumns.getOrDefault(table, List.of()).stream()
        .filter(SchemaReader::isPrimary)
        .map(row -> field(row, "column_name"))
        .toList();
  }

  private static boolean isPrimary(Map<String, String> indexColumn) {
    return field(indexColumn, "index_type").equals("PRIMARY_KEY");
  }

  private SpannerColumn column(Map<String, String> row) {
    String typeName = field(row, "spanner_type");
    Matcher array = ARRAY.matcher(typeName);
    boolean isArray = array.matches();
    return new SpannerColumn(
        field(row, "column_name"),
        typeName,
        isArray ? SpannerType.ARRAY : scalar(typeName),
        isArray ? scalar(requireNonNullElse(array.group(1), array.group(2))) : SpannerType.OTHER,
        field(row, "is_nullable").equals("YES"),
        field(row, "is_generated").equals("ALWAYS"),
        field(row, "is_identity").equals("YES") ? IDENTITY : field(row, "column_default"));
  }

  /** On the wire a proto is bytes, and an enum a number. */
  private SpannerType scalar(String typeName) {
    String bare =
        typeName
            .replaceAll("\\(\\w+\\)$", "")
            .replaceAll("^PROTO<.*", "BYTES")
            .replaceAll("^ENUM<.*", "INT64");
    return dialect == Dialect.POSTGRESQL
        ? POSTGRESQL_TYPES.getOrDefault(bare, SpannerType.OTHER)
        : Enums.getIfPresent(SpannerType.class, bare).or(SpannerType.OTHER);
  }

  private List<ForeignKey> foreignKeys() {
    List<Map<String, String>> references = references();
    if (references.isEmpty()) {
      return List.of();
    }
    var usage =
        view("key_column_usage", "constraint_schema", "ordinal_position").stream()
            .collect(groupingBy(row -> constraintOf(row, "")));
    Set<String> unenforced =
        view("table_constraints", "constraint_schema", "constraint_name").stream()
            .filter(row -> field(row, "enforced").equals("NO"))
            .map(row -> constraintOf(row, ""))
            .collect(toSet());
    List<ForeignKey> keys = new ArrayList<>();
    for (Map<String, String> row : references) {
      var own = usage.get(constraintOf(row, ""));
      var referenced = usage.get(constraintOf(row, "unique_"));
      if (own != null && referenced != null && !unenforced.contains(constraintOf(row, ""))) {
        keys.add(
            new ForeignKey(
                field(row, "constraint_name"),
                tableOf(own.getFirst()),
                own.stream().map(column -> field(column, "column_name")).toList(),
                tableOf(referenced.getFirst()),
                own.stream()
                    .map(column ->
                        field(
                            referenced.get(
                                Integer.parseInt(field(column, "position_in_unique_constraint"))
                                    - 1),
                            "column_name"))
                    .toList(),
                ForeignKey.rule(field(row, "delete_rule"))));
      }
    }
    return List.copyOf(keys);
  }

  private List<Map<String, String>> view(String name, String schemaColumn, String order) {
    return database.read(reads ->
        reads.queryText(
            "SELECT * FROM information_schema."
                + name
                + " WHERE "
                + schemaColumn
                + USER_SCHEMAS
                + " ORDER BY "
                + order));
  }

  private Map<String, List<Map<String, String>>> byTable(List<Map<String, String>> rows) {
    return rows.stream().collect(groupingBy(this::tableOf));
  }

  private String tableOf(Map<String, String> row) {
    return dialect.tableName(field(row, "table_schema"), field(row, "table_name"));
  }

  private static String constraintOf(Map<String, String> row, String prefix) {
    return field(row, prefix + "constraint_schema") + "." + field(row, prefix + "constraint_name");
  }

  /** The dialects' views have different columns; one that is absent reads as NULL does. */
  public static String field(Map<String, String> row, String column) {
    return row.getOrDefault(column, "");
  }
}

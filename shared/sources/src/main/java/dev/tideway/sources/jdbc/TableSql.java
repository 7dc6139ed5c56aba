package dev.tideway.sources.jdbc;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The statements that change or find one table's rows. Rows start with their key. */
record TableSql(WritableDialect dialect, SourceTable table) {
  /** Generated columns are left out. With {@code orUpdate}, a row that has the key is updated. */
  List<Sql> insert(List<SourceRow> rows, boolean orUpdate) {
    if (dialect.upsert() instanceof WritableDialect.Upsert.Merge form) {
      return rows.stream().map(row -> orUpdate ? merge(row, form) : insert(List.of(row))).toList();
    }
    Sql sql = insert(rows);
    if (orUpdate && dialect.upsert() instanceof WritableDialect.Upsert.Clause clause) {
      sql.append(
          clause
              .sql()
              .apply(quoted("", table.key()), names("", rows.getFirst().only(this::isUpdated))));
    }
    return List.of(sql);
  }

  private Sql insert(List<SourceRow> rows) {
    SourceRow shape = rows.getFirst().only(column -> !column.generated());
    Sql sql =
        new Sql(
            dialect.insert(
                dialect.table(table),
                names("", shape),
                Sql.repeat(Sql.tuple(assigned(shape)), rows.size())));
    rows.forEach(row -> bind(sql, row, column -> !column.generated()));
    return sql;
  }

  /** Each value is bound where it is used, so that it meets no type but its column's. */
  private Sql merge(SourceRow row, WritableDialect.Upsert.Merge form) {
    Predicate<SourceColumn> inKey = column -> table.key().contains(column.name());
    SourceRow key = row.only(inKey);
    SourceRow changes = row.only(this::isUpdated);
    SourceRow inserted = row.only(column -> !column.generated());
    Sql sql =
        new Sql("MERGE INTO %s t USING (%s) s".formatted(dialect.table(table), form.oneRow()));
    List<String> placeholders =
        Lists.transform(key.columns(), column -> JdbcType.of(column).placeholder());
    bind(sql.append(" ON (" + Sql.allEqual(names("t.", key), placeholders) + ")"), key);
    if (!changes.columns().isEmpty()) {
      sql.append(" WHEN MATCHED THEN UPDATE SET " + assignments("t.", changes, sql));
    }
    bind(sql, inserted);
    return sql.append(
        " WHEN NOT MATCHED THEN INSERT %s VALUES %s%s"
            .formatted(Sql.tuple(names("", inserted)), Sql.tuple(assigned(inserted)), form.end()));
  }

  private static void bind(Sql sql, SourceRow row) {
    bind(sql, row, column -> true);
  }

  private static void bind(Sql sql, SourceRow row, Predicate<SourceColumn> wanted) {
    for (int at = 0; at < row.columns().size(); at++) {
      if (wanted.test(row.columns().get(at))) {
        sql.bind(JdbcType.of(row.columns().get(at)), row.values().get(at));
      }
    }
  }

  private List<String> names(String prefix, SourceRow row) {
    return quoted(prefix, Lists.transform(row.columns(), SourceColumn::name));
  }

  private static List<String> assigned(SourceRow row) {
    return Lists.transform(row.columns(), column -> JdbcType.of(column).assigned());
  }

  /** The values are bound to a statement's next placeholders. */
  private String assignments(String prefix, SourceRow changes, Sql sql) {
    StringJoiner all = new StringJoiner(", ");
    for (int at = 0; at < changes.columns().size(); at++) {
      SourceColumn column = changes.columns().get(at);
      String name = dialect.quote(column.name());
      all.add(
          name + " = " + JdbcType.of(column).update(prefix + name, changes.values().get(at), sql));
    }
    return all.toString();
  }

  private boolean isUpdated(SourceColumn column) {
    return !column.generated() && !column.insertOnly() && !table.key().contains(column.name());
  }

  /** For a row whose exact key is known to be there. Empty when it has nothing to set. */
  Optional<Sql> update(SourceRow row) {
    SourceRow changes = row.only(this::isUpdated);
    return changes.columns().isEmpty()
        ? Optional.empty()
        : Optional.of(whereKeyIn(set("", changes), "", List.of(row)));
  }

  private Sql set(String limit, SourceRow changes) {
    Sql sql = new Sql("UPDATE " + limit + dialect.rowsOf(table) + " SET ");
    return sql.append(assignments("", changes, sql));
  }

  /** Empty when the changes set nothing. */
  Optional<Sql> changeOne(SourceRow values, Optional<SourceRow> changes) throws RowException {
    Optional<SourceRow> settable = changes.map(row -> row.only(this::isUpdated));
    if (settable.filter(row -> row.columns().isEmpty()).isPresent()) {
      return Optional.empty();
    }
    Sql sql =
        settable
            .map(row -> set(dialect.onlyOne(), row))
            .orElseGet(
                () -> new Sql("DELETE " + dialect.onlyOne() + "FROM " + dialect.rowsOf(table)));
    return Optional.of(sql.append(dialect.whereOne(table, exactly(values, sql))));
  }

  Sql count(SourceRow values) throws RowException {
    Sql sql = new Sql("SELECT COUNT(*) FROM " + dialect.rowsOf(table) + " WHERE ");
    return sql.append(exactly(values, sql));
  }

  /**
   * The condition that a row has exactly these values, which are bound to a statement's next
   * placeholders.
   */
  private String exactly(SourceRow values, Sql sql) throws RowException {
    StringJoiner all = new StringJoiner(" AND ").setEmptyValue("1 = 1");
    for (int at = 0; at < values.columns().size(); at++) {
      SourceColumn column = values.columns().get(at);
      Object value = values.values().get(at);
      JdbcType type = JdbcType.of(column);
      String name = dialect.quote(column.name());
      if (value == null) {
        all.add(name + " IS NULL");
        continue;
      }
      if (type.comparisonObstacle().isPresent()) {
        throw new RowException(
            "The row must be found by its values, but %s.%s %s"
                .formatted(table.name(), column.name(), type.comparisonObstacle().get()),
            false);
      }
      all.add(type.equalTo(name, value, sql));
      // An index serves only the plain comparison.
      if (!type.comparesExactly() && table.key().contains(column.name())) {
        all.add(name + " = " + type.placeholder());
        sql.bind(type, value);
      }
    }
    return all.toString();
  }

  /** By privilege to write, a statement that needs it and touches no row. */
  Map<String, String> probes() {
    String name = dialect.table(table);
    List<String> columns =
        quoted(
            "",
            table.columns().stream()
                .filter(column -> !column.generated() && !column.insertOnly())
                .map(SourceColumn::name)
                .toList());
    if (columns.isEmpty()) {
      return Map.of();
    }
    return ImmutableMap.of(
        "INSERT",
            "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(name, String.join(", ", columns), Sql.repeat("DEFAULT", columns.size())),
        "UPDATE", "UPDATE %s SET %s = DEFAULT WHERE 1 = 0".formatted(name, columns.getFirst()),
        "DELETE", "DELETE FROM " + name + " WHERE 1 = 0");
  }

  Sql delete(List<SourceRow> keys) {
    return whereKeyIn(new Sql("DELETE FROM " + dialect.rowsOf(table)), "", keys);
  }

  Sql select(List<SourceColumn> columns) {
    String items =
        columns.stream()
            .map(column -> JdbcType.of(column).select().apply(dialect.quote(column.name())))
            .collect(joining(", "));
    return new Sql("SELECT " + items + " FROM " + dialect.rowsOf(table));
  }

  Sql lock(List<SourceColumn> columns, List<SourceRow> keys) {
    return whereKeyIn(select(columns).append(dialect.locking().afterTable()), "", keys)
        .append(dialect.locking().atEnd());
  }

  /** Finds another row that refers to one of these. */
  Sql findReferrer(List<SourceRow> keys, ShardTransaction.Referrer referrer) {
    return whereKeyIn(
        new Sql("SELECT 1 FROM " + dialect.rowsOf(table) + " p" + joins("p", referrer)),
        "p.",
        keys);
  }

  /** The same for a row that is known by its values. */
  Sql findReferrer(SourceRow values, ShardTransaction.Referrer referrer) throws RowException {
    Sql sql = new Sql("SELECT 1 FROM (SELECT * FROM " + dialect.rowsOf(table) + " WHERE ");
    return sql.append(exactly(values, sql) + ") p" + joins("p", referrer));
  }

  /** Counts the rows that refer to this one: all, or those {@code among} some. */
  Sql countReferrers(SourceRow key, ShardTransaction.Referrer referrer, List<SourceRow> among) {
    Sql sql =
        whereKeyIn(
            new Sql(
                "SELECT COUNT(*) FROM %s p JOIN %s c ON %s"
                    .formatted(
                        dialect.rowsOf(table),
                        dialect.rowsOf(referrer.table()),
                        link("c", "p", referrer.key()))),
            "p.",
            List.of(key));
    return among.isEmpty()
        ? sql
        : sql.append(" AND ").appendIn(dialect, "c.", referrer.table().keyColumns(), arrays(among));
  }

  private String joins(String parent, ShardTransaction.Referrer referrer) {
    String child = parent + "c";
    String others =
        referrer.table().name().equals(table.name()) && !table.key().isEmpty()
            ? " AND NOT ("
                + Sql.allEqual(quoted(child + ".", table.key()), quoted("p.", table.key()))
                + ")"
            : "";
    return " JOIN "
        + dialect.rowsOf(referrer.table())
        + " "
        + child
        + " ON "
        + link(child, parent, referrer.key())
        + others
        + referrer.onward().map(onward -> joins(child, onward)).orElse("");
  }

  /**
   * Finds a row that lacks its parent, among those whose {@code columns} have one of the values.
   */
  Sql findOrphan(
      ForeignKey key, SourceTable parent, List<SourceColumn> columns, List<SourceRow> values) {
    String referring =
        quoted("c.", key.columns()).stream()
            .map(column -> column + " IS NOT NULL AND ")
            .collect(joining());
    return new Sql(
            "SELECT 1 FROM "
                + dialect.rowsOf(table)
                + " c WHERE "
                + referring
                + "NOT EXISTS (SELECT 1 FROM "
                + dialect.rowsOf(parent)
                + " p WHERE "
                + link("c", "p", key)
                + ") AND ")
        .appendIn(dialect, "c.", columns, arrays(values));
  }

  private String link(String child, String parent, ForeignKey key) {
    return Sql.allEqual(
        quoted(child + ".", key.columns()), quoted(parent + ".", key.parentColumns()));
  }

  private Sql whereKeyIn(Sql sql, String prefix, List<SourceRow> rows) {
    return sql.append(" WHERE ").appendIn(dialect, prefix, table.keyColumns(), arrays(rows));
  }

  private List<String> quoted(String prefix, List<String> columns) {
    return columns.stream().map(column -> prefix + dialect.quote(column)).toList();
  }

  private static List<@Nullable Object[]> arrays(List<SourceRow> rows) {
    return rows.stream().map(row -> row.values().toArray()).toList();
  }
}

package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.value.Garbled;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's key in SQL: how it orders and bounds rows. Only the database compares key values. */
final class KeyOrder implements RowOrder {
  /** Marks an odd value in a key. Text is never odd, so it needs no escape. */
  private static final String ODD = "odd:";

  private final SqlDialect dialect;
  private final SourceTable table;
  private final List<JdbcType> types = new ArrayList<>();
  private final List<String> selected = new ArrayList<>();
  private final List<String> compared = new ArrayList<>();

  KeyOrder(SqlDialect dialect, SourceTable table) {
    this.dialect = dialect;
    this.table = table;
    for (SourceColumn column : table.keyColumns()) {
      JdbcType own = JdbcType.of(column);
      JdbcType type = own.ordering().orElse(own);
      // Qualified, or ORDER BY could mean a select-list item of the same name.
      String name = "t." + dialect.quote(column.name());
      types.add(type);
      selected.add(type.select().apply(name));
      compared.add(own.ordering().isEmpty() ? name : type.select().apply(name));
    }
  }

  @Override
  public List<JdbcType> types() {
    return types;
  }

  @Override
  public List<String> selected() {
    return selected;
  }

  @Override
  public List<String> parts(List<?> values) {
    if (values.stream().anyMatch(Garbled.class::isInstance)) {
      throw new TidewayException(
          "The key "
              + values
              + " of "
              + table.name()
              + " is not valid in its character set. Correct it in the source.");
    }
    return values.stream()
        .map(value ->
            (value instanceof OddValue ? ODD : "") + ValueKind.format(requireNonNull(value)))
        .toList();
  }

  @Override
  public void restrict(Sql sql, KeyRange range) {
    if (range.after() != null) {
      compare(sql.append(" AND "), range.after(), ">", ">");
    }
    if (range.through() != null) {
      compare(sql.append(" AND "), range.through(), "<", "<=");
    }
  }

  @Override
  public void restrict(Sql sql, List<@Nullable Object[]> keys) {
    sql.append(" AND ").appendIn(dialect, "t.", table.keyColumns(), keys);
  }

  @Override
  public String orderBy() {
    return String.join(", ", compared);
  }

  private void compare(Sql sql, Key bound, String leading, String last) {
    int width = types.size();
    if (bound.parts().size() != width) {
      throw keyChanged(null);
    }
    if (dialect.seeksByRowValue()) {
      sql.append(
          Sql.tuple(compared)
              + " "
              + last
              + " "
              + Sql.tuple(types.stream().map(JdbcType::placeholder).toList()));
      IntStream.range(0, width).forEach(part -> bind(sql, bound, part));
      return;
    }
    if (width > 1) {
      // Without it, some optimizers would read the index from its start.
      sql.append(term(0, leading + "=") + " AND ");
      bind(sql, bound, 0);
    }
    for (int part = 0; part < width - 1; part++) {
      sql.append("(" + term(part, leading) + " OR " + term(part, "=") + " AND ");
      bind(sql, bound, part);
      bind(sql, bound, part);
    }
    sql.append(term(width - 1, last) + ")".repeat(width - 1));
    bind(sql, bound, width - 1);
  }

  private String term(int part, String operator) {
    return compared.get(part) + " " + operator + " " + types.get(part).placeholder();
  }

  private void bind(Sql sql, Key bound, int part) {
    JdbcType type = types.get(part);
    String text = bound.parts().get(part);
    try {
      sql.bind(
          type,
          type.kind() != ValueKind.TEXT && text.startsWith(ODD)
              ? new OddValue(text.substring(ODD.length()))
              : type.kind().parse(text));
    } catch (ValueException e) {
      throw keyChanged(e);
    }
  }

  private TidewayException keyChanged(@Nullable Exception cause) {
    return new TidewayException(
        "The key of "
            + table.name()
            + " changed while it was being read. Start anew with --restart.",
        cause);
  }
}

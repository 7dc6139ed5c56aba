package dev.tideway.sources.oracle;

import com.google.common.collect.ImmutableList;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.sources.jdbc.CatalogQuery;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.Sequence;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the sequences that number columns: as an identity, by a default or in a trigger. */
final class OracleSequences {
  private static final String NAME = "\"[^\"]+\"|[\\w$#]+";
  private static final String NEXT =
      "(?:(?<owner>%1$s)\\.)?(?<name>%1$s)\\.\"?nextval\"?".formatted(NAME);
  private static final String COLUMN = ":new\\.(?<column>" + NAME + ")";
  private static final Pattern IN_DEFAULT = Pattern.compile("(?i)" + NEXT);
  private static final ImmutableList<Pattern> IN_TRIGGER =
      ImmutableList.of(
          Pattern.compile("(?i)" + NEXT + "\\s+into\\s+" + COLUMN),
          Pattern.compile("(?i)" + COLUMN + "\\s*:=\\s*" + NEXT));

  private static final String DEFAULTS =
      """
      SELECT table_name, column_name, identity_column, default_on_null, data_default
      FROM all_tab_cols WHERE owner = %s AND default_length > 0
      """
          .formatted(OracleCatalog.OWNER);

  final List<Sequence> found = new ArrayList<>();

  /** The names of those that the user may not see. */
  final List<String> hidden = new ArrayList<>();

  private final Connection connection;
  private final OracleDialect dialect;

  OracleSequences(Connection connection, OracleDialect dialect, List<SourceTable> tables)
      throws SQLException {
    this.connection = connection;
    this.dialect = dialect;
    var defaults = CatalogQuery.byTable(connection, DEFAULTS, dialect.schema());
    var triggers =
        CatalogQuery.byTable(connection, OracleCatalog.QUERIES.triggers(), dialect.schema());
    for (SourceTable table : tables) {
      for (CatalogRow column : defaults.getOrDefault(table.name(), List.of())) {
        Matcher use = IN_DEFAULT.matcher(column.text("data_default"));
        if (use.find()) {
          add(
              use,
              table,
              column.text("column_name"),
              !column.text("identity_column").equals("YES")
                  ? ""
                  : column.text("default_on_null").equals("YES")
                      ? "BY DEFAULT ON NULL"
                      : "BY DEFAULT");
        }
      }
      for (CatalogRow trigger : triggers.getOrDefault(table.name(), List.of())) {
        for (Pattern form : IN_TRIGGER) {
          for (Matcher use = form.matcher(trigger.text("body")); use.find(); ) {
            add(use, table, OracleDialect.stored(use.group("column")), "");
          }
        }
      }
    }
  }

  /** {@code identity} says when an identity column is generated; it is empty for any other. */
  private void add(Matcher use, SourceTable table, String column, String identity)
      throws SQLException {
    String owner =
        use.group("owner") == null ? dialect.schema() : OracleDialect.stored(use.group("owner"));
    String own = OracleDialect.stored(use.group("name"));
    String name = (owner.isEmpty() ? "" : dialect.quote(owner) + ".") + dialect.quote(own);
    var rows =
        CatalogQuery.rows(
            connection,
            "SELECT increment_by FROM all_sequences WHERE sequence_owner = %s AND sequence_name = ?"
                .formatted(OracleCatalog.OWNER),
            owner,
            own);
    if (rows.isEmpty()) {
      hidden.add(name);
    } else if (table.columns().stream()
        .anyMatch(known -> known.name().equals(column) && known.type().writeObstacle().isEmpty())) {
      BigDecimal step = new BigDecimal(rows.getFirst().text("increment_by"));
      found.add(
          new Sequence(
              name,
              step,
              table,
              column,
              "SELECT " + name + ".NEXTVAL AS drawn FROM dual",
              next ->
                  identity.isEmpty()
                      ? "ALTER SEQUENCE " + name + " RESTART START WITH " + next
                      : "ALTER TABLE %s MODIFY %s GENERATED %s AS IDENTITY (START WITH %s INCREMENT BY %s)"
                          .formatted(
                              dialect.table(table),
                              dialect.quote(column),
                              identity,
                              next,
                              step.toPlainString())));
    }
  }
}

package dev.tideway.sources.generic;

import com.google.common.base.Strings;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.sources.jdbc.SqlDialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks the driver what it can, and assumes no more SQL than a SELECT with WHERE and ORDER BY. */
final class GenericDialect implements SqlDialect {
  private final ShardConfig shard;

  /** The driver tells it on connecting, and so before any table is known. */
  private volatile String mark = "\"";

  GenericDialect(ShardConfig shard) {
    this.shard = shard;
  }

  @Override
  public String url() {
    return shard.url().orElseThrow();
  }

  @Override
  public Map<String, String> properties() {
    return shard.properties();
  }

  @Override
  public void setUp(Connection connection) throws SQLException {
    mark = Strings.nullToEmpty(connection.getMetaData().getIdentifierQuoteString()).strip();
  }

  @Override
  public String quote(String identifier) {
    if (mark.isEmpty() && !identifier.matches("\\w+")) {
      throw new TidewayException(
          "The driver of "
              + shard
              + " cannot quote the name '"
              + identifier
              + "'. Rename it, or leave its table out.");
    }
    return mark + identifier.replace(mark, mark + mark) + mark;
  }

  @Override
  public String table(String name) {
    return (shard.namespace().isEmpty() ? "" : quote(shard.namespace()) + ".") + quote(name);
  }

  @Override
  public List<SourceTable> readSchema(Connection connection) throws SQLException {
    return new DriverCatalog(connection, shard.namespace())
        .read()
        .describe(Map.of(), GenericTypes::of, table -> "");
  }

  /** Many warehouses only record them. */
  @Override
  public boolean enforcesKeys() {
    return false;
  }

  @Override
  public Optional<String> rowHash(List<SourceColumn> columns, int digits) {
    return Optional.empty();
  }

  @Override
  public String slice(long skipped, int kept) {
    return "";
  }

  /** Each key is a term in a chain of ORs, which some parsers follow by recursion. */
  @Override
  public int maxKeys(int columns) {
    return Math.max(1, 200 / columns);
  }

  @Override
  public Map<String, String> logPosition(Connection connection) {
    throw new TidewayException("JDBC has no way to ask " + shard + " where its log stands.");
  }

  @Override
  public ErrorKind classify(SQLException error) {
    String state = Strings.nullToEmpty(error.getSQLState());
    if (state.startsWith("28")) {
      return ErrorKind.LOGIN;
    }
    // Class 40 is for deadlocks and the like.
    return state.startsWith("40") || SqlDialect.isDisconnection(error)
        ? ErrorKind.OUTAGE
        : ErrorKind.OTHER;
  }

  @Override
  public boolean permits(Connection connection, SourceTable table, String privilege, String probe)
      throws SQLException {
    return passes(connection, probe, error -> true);
  }

  @Override
  public boolean isReadOnly(Connection connection) throws SQLException {
    return connection.getMetaData().isReadOnly();
  }
}

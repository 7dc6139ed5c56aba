package dev.tideway.sources.cassandra;

import static java.util.stream.Collectors.toSet;

import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What the user may not do with a table. */
final class Privileges {
  private static final ImmutableSet<String> ALL = ImmutableSet.of("SELECT", "MODIFY", "UNMASK");

  /** How a cluster that checks no permissions declines to list them. */
  private static final Pattern UNCHECKED = Pattern.compile("not anonymous|AllowAllAuthorizer");

  private Privileges() {}

  /** The statement that would grant it. Where the cluster does not say, a request will. */
  static Optional<String> missing(Cluster cluster, String table, String permission) {
    return granted(cluster, table)
        .filter(granted -> !granted.contains(permission))
        .map(_ -> "GRANT %s ON %s".formatted(permission, cluster.table(table)));
  }

  /**
   * The {@link SourceTable#concealment} of each table that has one. A masked column reads as other
   * values with no error, so the user must be known to have UNMASK.
   */
  static Map<String, String> masksByTable(Cluster cluster) {
    Set<String> masked =
        cluster
            .ask(
                "SELECT table_name FROM system_schema.column_masks WHERE keyspace_name = ?",
                cluster.keyspace().getName().asInternal())
            .stream()
            .flatMap(List::stream)
            .map(row -> String.valueOf(row.getString(0)))
            .collect(toSet());
    return Maps.toMap(masked, table -> concealment(cluster, table));
  }

  private static String concealment(Cluster cluster, String table) {
    Optional<Set<String>> granted = granted(cluster, table);
    if (granted.isEmpty()) {
      return "has masked columns, and the cluster does not say whether this login may read their true values. Give its role's name as advanced.auth-provider.username, or drop the masks";
    }
    return granted.get().contains("UNMASK")
        ? ""
        : "has masked columns, whose true values the user may not read. Give it: GRANT UNMASK ON "
            + cluster.table(table);
  }

  /** Empty when it cannot be known. */
  private static Optional<Set<String>> granted(Cluster cluster, String table) {
    String user = cluster.option(DefaultDriverOption.AUTH_PROVIDER_USER_NAME);
    String list = "LIST ALL PERMISSIONS ON TABLE " + cluster.table(table);
    try {
      if (user.isEmpty()) {
        // Without a name, only a refusal tells anything.
        cluster.query(list);
        return Optional.empty();
      }
      String of = " OF " + Cluster.quote(user);
      return Optional.of(
          cluster.query("LIST ROLES" + of).stream().anyMatch(role -> role.getBoolean("super"))
              ? ALL
              : cluster.query(list + of).stream()
                  .map(row -> String.valueOf(row.getString("permission")))
                  .collect(toSet()));
    } catch (TidewayException e) {
      String words = String.valueOf(e.getMessage());
      if (UNCHECKED.matcher(words).find()) {
        return Optional.of(ALL);
      }
      // An authorizer that cannot list permissions reports that as the server's own error.
      if (e instanceof OutageException && !words.contains("not supported")) {
        throw e;
      }
      return Optional.empty();
    }
  }
}

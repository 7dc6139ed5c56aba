package dev.tideway.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/** The Sakila sample database: Oracle's for MySQL, and jOOQ's for PostgreSQL. */
public final class Sakila {
  private static final String SHARED_TABLES =
      "actor address category city country customer film film_actor film_category inventory language payment rental staff store";

  private Sakila() {}

  /** Loads it into the scenario's shard, and returns its tables. */
  public static List<String> load(Scenario scenario) throws IOException, SQLException {
    try (Connection connection = scenario.shard().connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      if (scenario.database == Database.MYSQL) {
        String script =
            Samples.read("sakila/mysql-schema.sql") + Samples.read("sakila/mysql-data.sql");
        // The server finds the end of a trigger by itself; DELIMITER is for the command-line
        // client.
        statement.execute(
            script
                .replaceAll("(?m)^(DELIMITER|USE|DROP SCHEMA|CREATE SCHEMA) .*", "")
                .replaceAll("(?m)(;;|//|\\$\\$)\\s*$", ";")
                .replace("sakila.", ""));
        while (statement.getMoreResults() || statement.getUpdateCount() != -1) {
          assertThat(statement.getResultSet()).isNull();
        }
      } else {
        statement.execute(
            Samples.read("sakila/postgresql-schema.sql")
                .replaceAll(
                    "(?m)^(ALTER .* OWNER TO|GRANT|REVOKE|SET (standard_conforming|escape_string)).*",
                    ""));
        statement.execute("SET session_replication_role = replica");
        for (MatchResult copy :
            Pattern.compile("(?ms)^(COPY .*?);\n(.*?)^\\\\\\.$")
                .matcher(Samples.read("sakila/postgresql-data.sql"))
                .results()
                .toList()) {
          connection
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyIn(copy.group(1), new StringReader(copy.group(2)));
        }
      }
    }
    Stream<String> own =
        scenario.database.pick(
            Stream.of("film_text"),
            IntStream.rangeClosed(1, 6).mapToObj(month -> "payment_p2007_0" + month));
    return Stream.concat(Splitter.on(' ').splitToStream(SHARED_TABLES), own).toList();
  }
}

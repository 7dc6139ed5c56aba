package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Mutation;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.schema.SpannerNames;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Shard;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Names and values that would be code in SQL, a path, a page or a terminal, through every command.
 */
class HostileNamesTest {
  private static final String TEXT = "../'`\"\\?%s{fn a}<script>\n\033[2J\u009b;--";
  private static final String TABLE = TEXT + "t";
  private static final String KEY = TEXT + "k";
  private static final String VALUE = TEXT + "v";
  private static final String SHARD = "../../" + TEXT;

  private final StringBuilder shown = new StringBuilder();

  private static String quoted(Scenario scenario, String name) {
    String mark = scenario.database.pick("`", "\"");
    return mark + name.replace(mark, mark + mark) + mark;
  }

  /** With %1$s for the table, %2$s for its key, %3$s for its value and %4$s for the text. */
  private static String sql(Scenario scenario, String template) {
    String literal =
        "'" + TEXT.replace("'", "''").replace("\\", scenario.database.pick("\\\\", "\\")) + "'";
    return template.formatted(
        quoted(scenario, TABLE), quoted(scenario, KEY), quoted(scenario, VALUE), literal);
  }

  private static List<String> rows(Scenario scenario) throws SQLException {
    try (Connection connection = scenario.shard().connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return Shard.rows(
          statement.executeQuery(sql(scenario, "SELECT %2$s, %3$s FROM %1$s")),
          ResultSet::getString);
    }
  }

  private static Mutation row(String key, String value) {
    return Mutation.newInsertOrUpdateBuilder(SpannerNames.legal(TABLE))
        .set("migration_shard_id")
        .to(SHARD)
        .set(SpannerNames.legal(KEY))
        .to(key)
        .set(SpannerNames.legal(VALUE))
        .to(value)
        .build();
  }

  @CanIgnoreReturnValue
  private Result run(Scenario scenario, int status, String command, String... more) {
    Result result = scenario.run(command, more).expect(status);
    shown.append(result.out()).append(result.err());
    return result;
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void theyStayText(Database database) throws IOException, SQLException {
    try (Scenario scenario = new Scenario(database, SHARD)) {
      Consumer<String> source =
          template -> scenario.shard().executeVerbatim(sql(scenario, template));
      source.accept(
          "CREATE TABLE %1$s (%2$s VARCHAR(99) PRIMARY KEY, %3$s VARCHAR(99), CONSTRAINT plain CHECK (%3$s <> '<script>'))");
      source.accept("INSERT INTO %1$s VALUES (%4$s, %4$s)");
      scenario.settings.put("isShardedMigration", "true");
      shown.append(scenario.designSchema());

      Path avro = scenario.folder.resolve("avro");
      assertThat(run(scenario, 0, "copy", "--gcsOutputDirectory=" + avro).number("written"))
          .isEqualTo(1);
      assertThat(scenario.inSpanner("SELECT * FROM " + SpannerNames.legal(TABLE)))
          .containsExactly(String.join(",", SHARD, TEXT, TEXT));
      assertThat(new LocalFileStore().list(avro.toString(), ""))
          .singleElement()
          .satisfies(file ->
              assertThat(avro.relativize(Path.of(file)).normalize().getNameCount()).isEqualTo(3));

      scenario.startNow().commit(List.of(row(TEXT, TEXT + 1), row(TEXT + 2, "<script>")));
      assertThat(run(scenario, 3, "replicate", scenario.untilNow()).number("rejected"))
          .isEqualTo(1);
      assertThat(rows(scenario)).containsExactly(TEXT + "," + TEXT + 1);

      Path page = scenario.folder.resolve("status.html");
      run(scenario, 0, "status", "--html=" + page);
      assertThat(Files.readString(page)).contains("&lt;script&gt;").doesNotContain("<script>");

      source.accept("ALTER TABLE %1$s DROP CONSTRAINT plain");
      assertThat(run(scenario, 0, "replay").number("applied")).isEqualTo(1);
      source.accept("UPDATE %1$s SET %3$s = 'drifted' WHERE %2$s = %4$s");
      assertThat(run(scenario, 3, "verify").number("different")).isEqualTo(1);
      run(scenario, 0, "verify", "--repair=source");
      assertThat(rows(scenario))
          .containsExactlyInAnyOrder(TEXT + "," + TEXT + 1, TEXT + "2,<script>");

      assertThat(shown).contains("<script>").doesNotContain("\033", "\u009b");
    }
  }
}

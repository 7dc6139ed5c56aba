package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Servers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Order(4)
class DemoTest {
  @ParameterizedTest
  @CsvSource({
    "demo --json, PostgreSQL, Replicate back: poller",
    "demo --json --sourceType=mysql --runner=process, MySQL, Replicate back."
  })
  void endsWithBothSidesEqual(String command, String title, String route, @TempDir Path folder) {
    Result demo =
        new Launched(folder, Map.of(), Splitter.on(' ').splitToList(command)).await().expect(0);

    assertThat(demo.err())
        .contains(
            "two " + title + " shards", route, "The shards are sealed", "Both sides are equal");
    assertThat(demo.json().at("/copy/written").asLong()).isEqualTo(8400);
    assertThat(demo.json().at("/replicate/applied").asLong()).isEqualTo(975);
    assertThat(demo.json().at("/verify/equal").asLong()).isEqualTo(8700);
  }

  /** Without foreign keys, a cancelled order leaves its lines. */
  @Test
  void runsOnCassandra(@TempDir Path folder) {
    // Fetches it, which the command could not, as it knows no host but this one.
    Servers.cassandra();
    Result demo =
        new Launched(
                folder,
                Map.of(),
                List.of("demo", "--json", "--sourceType=cassandra", "--runner=process"))
            .await()
            .expect(0);
    assertThat(demo.err()).contains("two Cassandra shards", "Both sides are equal");
    assertThat(demo.json().at("/replicate/applied").asLong()).isEqualTo(750);
    assertThat(demo.json().at("/verify/equal").asLong()).isEqualTo(8925);
  }
}

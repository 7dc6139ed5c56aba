package dev.tideway.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.PreflightException;
import dev.tideway.core.store.LocalFileStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionFileTest {
  @TempDir Path folder;

  private List<ShardConfig> read(String text) throws IOException {
    return ConnectionFile.read(
        new LocalFileStore(), Files.writeString(folder.resolve("shards.json"), text).toString());
  }

  @Test
  void readsHoconWithSharedPartsInTheOrderOfTheIds() throws IOException {
    List<ShardConfig> shards =
        read(
            """
        base { user = loader, port = "3306", password = 007 }
        ShardConfigs = [
          ${base} { logicalShardId = us, host = "::1", dbName = shop, connectionProperties = "a=1&b=x=y\\nc=3" }
          ${base} { logicalShardId = eu, HOST = " db.example ", dbname = shop, port = 3307, streamId = null }
        ]
        """);

    assertThat(shards)
        .containsExactly(
            new ShardConfig(
                "eu", "db.example", OptionalInt.of(3307), "loader", "007", "shop", "", Map.of()),
            new ShardConfig(
                "us",
                "[::1]",
                OptionalInt.of(3306),
                "loader",
                "007",
                "shop",
                "",
                Map.of("a", "1", "b", "x=y", "c", "3")));
    assertThat(shards.toString()).doesNotContain("007");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      {"shardConfigs": [{"password": "hunter2"                                  | line 1: malformed JSON or HOCON: the file ends
      {"shardConfigs": [{"password" "hunter2" "x"}]}                            | line 1: malformed JSON
      {"shardConfigs": [{password = ${hunter2}}]}                               | line 1: a ${...} names neither
      {"shardConfigs": []}                                                      | has no shardConfigs list
      {"shardConfigs": ["hunter2"]}                                             | must be an object
      {"shardConfigs": [{user: u, dbName: d}]}                                  | line 1: host is missing
      {"shardConfigs": [{host: "h/?hunter2", user: u, dbName: d}]}              | host must be a host name
      {"shardConfigs": [{host: h, port: 0, user: u, dbName: d}]}                | port must be a number
      a {host: h, user: u, dbName: d}, shardConfigs: [${a}, ${a}]               | logicalShardId is missing
      a {logicalShardId: x, host: h, user: u, dbName: d}, shardConfigs: [${a}, ${a}] | x is used twice
      include file("other.conf")                                                | uses include
      """)
  void namesTheFileAndTheCauseButNoSecret(String text, String expected) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(PreflightException.class)
        .hasMessageContainingAll("shards.json", expected)
        .hasMessageNotContaining("hunter2");
  }
}

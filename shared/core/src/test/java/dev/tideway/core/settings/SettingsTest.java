package dev.tideway.core.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.PreflightException;
import dev.tideway.core.store.LocalFileStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
  private static List<String> problems(Map<String, String> given) {
    return org.junit.jupiter.api.Assertions.assertThrows(
            PreflightException.class, () -> Settings.parse(new TreeMap<>(given)))
        .problems();
  }

  @Test
  void bothTemplatesNamesMeanOneSetting() {
    Settings settings =
        Settings.parse(
            Map.of(
                "spannerProjectId",
                "acme",
                "SOURCETYPE",
                "PostgreSQL",
                "sourceShardsFilePath",
                "gs://b/s.json"));

    assertThat(settings.get(Catalog.PROJECT)).isEqualTo("acme");
    assertThat(settings.get(SourceSettings.SOURCE_TYPE)).isEqualTo("postgresql");
    assertThat(settings.get(SourceSettings.SOURCE_CONFIG)).isEqualTo("gs://b/s.json");
  }

  @Test
  void aliasesMayRepeatAValueButNotContradictIt() {
    assertThat(
            Settings.parse(Map.of("sourceType", "mysql", "sourceDbDialect", "MYSQL"))
                .get(SourceSettings.SOURCE_TYPE))
        .isEqualTo("mysql");
    assertThat(problems(Map.of("projectId", "a", "spannerProjectId", "b")))
        .singleElement()
        .asString()
        .contains("given twice");
  }

  @Test
  void reportsEveryProblemAtOnce() {
    assertThat(
            problems(
                Map.of(
                    "instanceID2",
                    "x",
                    "numPartitions",
                    "many",
                    "startTimestamp",
                    "2031-04-09T22:15:00")))
        .containsExactly(
            "Unknown setting instanceID2. Did you mean instanceId?",
            "numPartitions must be a whole number from 0 to 100000, not 'many'.",
            "startTimestamp must be a time with its zone, such as 2031-04-09T22:15:00Z, not '2031-04-09T22:15:00'.");
  }

  @Test
  void metadataDefaultsToTheTargetsInstance() {
    Settings settings =
        Settings.parse(Map.of("projectId", "p", "instanceId", "main", "databaseId", "shop"));

    assertThat(settings.metadataPath())
        .isEqualTo("projects/p/instances/main/databases/tideway-metadata");
    assertThat(
            settings
                .withMetadataPinned()
                .overriddenBy(Settings.parse(Map.of("instanceId", "other")))
                .metadataPath())
        .isEqualTo(settings.metadataPath());
  }

  @Test
  void aFileTakesListsNumbersAndBooleans(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("t.conf"),
            "\uFEFF# comment\r\ntables = [a, b]\r\nnumPartitions = 4\r\nrestart = true\r\nendTimestamp = null");

    Settings settings = SettingsFile.read(new LocalFileStore(), file.toString());

    assertThat(settings.asMap())
        .isEqualTo(Map.of("tables", "a,b", "numPartitions", "4", "restart", "true"));
  }

  @Test
  void dataflowsFlagsGetOneNotice() {
    Settings settings =
        Settings.parse(
            Map.of(
                "zone",
                "us-east1-b",
                "worker-machine-type",
                "n2-standard-4",
                "runner",
                "DataflowRunner"));
    assertThat(settings.asMap()).isEmpty();
    assertThat(settings.notice())
        .contains("Ignored, as only Dataflow needs them: runner, worker-machine-type, zone.");
  }

  @Test
  void overrideStringsAreReadOrRefusedWhole() {
    Settings settings =
        Settings.parse(
            Map.of(
                "tableOverrides",
                "[{a, B},{ c ,sales.D}]",
                "columnOverrides",
                "[{sales.a.x y, sales.a.Y}]"));
    assertThat(settings.get(MappingSettings.TABLE_OVERRIDES))
        .isEqualTo(Map.of("a", "B", "c", "sales.D"));
    assertThat(settings.get(MappingSettings.COLUMN_OVERRIDES))
        .isEqualTo(Map.of("sales.a", Map.of("x y", "Y")));
    assertThat(
            problems(
                Map.of("tableOverrides", "[{a, B}, {c, D]", "columnOverrides", "[{a.x, B.y}]")))
        .hasSize(2);
  }
}

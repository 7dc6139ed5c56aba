package dev.tideway.core.settings;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The settings that say how names and values differ between the source and Spanner. */
public final class MappingSettings {
  public static final Setting<String> SESSION_FILE =
      Setting.path("sessionFilePath", "The Spanner Migration Tool's session file.");
  public static final Setting<String> OVERRIDES_FILE =
      Setting.path("schemaOverridesFilePath", "A JSON file of renamedTables and renamedColumns.");
  public static final Setting<Map<String, String>> TABLE_OVERRIDES =
      Setting.text("tableOverrides", "PAIRS", "Renamed tables: [{source, spanner}, ...].")
          .map(MappingSettings::pairs);
  public static final Setting<Map<String, Map<String, String>>> COLUMN_OVERRIDES =
      Setting.text(
              "columnOverrides",
              "PAIRS",
              "Renamed columns, under the source table's name: [{table.source, table.spanner}, ...].")
          .map(MappingSettings::pairs)
          .map(MappingSettings::byTable);
  public static final Setting<List<String>> TRANSFORMER_JARS =
      Setting.paths("transformationJarPath", "The JARs that hold a transformer.");
  public static final Setting<String> TRANSFORMER_CLASS =
      Setting.text("transformationClassName", "CLASS", "The transformer's class.");
  public static final Setting<String> TRANSFORMER_PARAMETERS =
      Setting.verbatim("transformationCustomParameters", "Given to the transformer's init.");
  public static final Setting<ZoneId> TIME_ZONE =
      Setting.text(
              "sourceDbTimezoneOffset",
              "ZONE",
              "The offset or zone of the source's zone-less timestamps, in both directions.")
          .map(MappingSettings::zone)
          .orElse("+00:00");
  public static final Setting<Boolean> ALLOW_ROUNDING =
      Setting.flag(
          "allowRounding",
          "Round decimals and fractions of a second that do not fit, rather than reject their rows.");

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          SESSION_FILE,
          OVERRIDES_FILE,
          TABLE_OVERRIDES,
          COLUMN_OVERRIDES,
          TRANSFORMER_JARS,
          TRANSFORMER_CLASS,
          TRANSFORMER_PARAMETERS,
          TIME_ZONE,
          ALLOW_ROUNDING);

  private static final Pattern GROUP = Pattern.compile("\\{([^{}]*)}");

  private MappingSettings() {}

  private static Map<String, String> pairs(String text) {
    String expected = "pairs in braces, as in [{a, b}, {c, d}]";
    checkArgument(GROUP.matcher(text).replaceAll("").matches("[\\[\\],;\"'\\s]*"), expected);
    Map<String, String> pairs = new LinkedHashMap<>();
    GROUP
        .matcher(text)
        .results()
        .forEach(group -> {
          List<String> sides = Splitter.on(',').trimResults().splitToList(group.group(1));
          checkArgument(sides.size() == 2 && !sides.contains(""), expected);
          String earlier = pairs.put(sides.getFirst(), sides.get(1));
          checkArgument(
              earlier == null || earlier.equals(sides.get(1)),
              "pairs that rename each name only once");
        });
    return pairs;
  }

  /** A Spanner column's name has no dot, so the second item says where the table's name ends. */
  private static Map<String, Map<String, String>> byTable(Map<String, String> pairs) {
    Map<String, Map<String, String>> tables = new LinkedHashMap<>();
    pairs.forEach((source, spanner) -> {
      int dot = spanner.lastIndexOf('.');
      checkArgument(
          dot > 0 && source.regionMatches(true, 0, spanner, 0, dot + 1),
          "pairs that both name the source table, as in [{cust.id, cust.CustomerId}]");
      tables
          .computeIfAbsent(source.substring(0, dot), table -> new LinkedHashMap<>())
          .put(source.substring(dot + 1), spanner.substring(dot + 1));
    });
    return tables;
  }

  private static ZoneId zone(String text) {
    try {
      return ZoneId.of(text).normalized();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "an offset such as +05:30, or a zone such as Europe/Berlin", e);
    }
  }
}

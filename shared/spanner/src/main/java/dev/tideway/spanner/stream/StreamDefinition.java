package dev.tideway.spanner.stream;

import static dev.tideway.spanner.SchemaReader.field;

import dev.tideway.core.schema.NameMatcher;
import dev.tideway.spanner.SpannerDatabase;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a change stream was declared.
 *
 * @param tables for each table that it names, whether it watches every column
 */
public record StreamDefinition(
    String name,
    boolean watchesEverything,
    Map<String, Boolean> tables,
    Map<String, String> options) {
  public static Optional<StreamDefinition> read(SpannerDatabase database, String wanted) {
    var streams = new NameMatcher<>(view(database, "change_streams"), StreamDefinition::nameOf);
    return streams
        .find(wanted)
        .map(stream -> {
          String name = nameOf(stream);
          boolean all = isTrue(field(stream, "all"));
          Map<String, Boolean> tables = new HashMap<>();
          List<Map<String, String>> named =
              all ? List.of() : about(database, "change_stream_tables", name);
          for (Map<String, String> row : named) {
            tables.put(
                database.dialect().tableName(field(row, "table_schema"), field(row, "table_name")),
                isTrue(field(row, "all_columns")));
          }
          Map<String, String> options = new HashMap<>();
          about(database, "change_stream_options", name)
              .forEach(row -> options.put(field(row, "option_name"), field(row, "option_value")));
          return new StreamDefinition(name, all, tables, options);
        });
  }

  public String captureType() {
    return options.getOrDefault("value_capture_type", "OLD_AND_NEW_VALUES");
  }

  public boolean isOn(String option) {
    return isTrue(options.getOrDefault(option, ""));
  }

  public boolean watches(String table) {
    return watchesEverything || tables.containsKey(table);
  }

  public boolean watchesAllColumnsOf(String table) {
    return watchesEverything || tables.getOrDefault(table, false);
  }

  private static List<Map<String, String>> about(
      SpannerDatabase database, String view, String stream) {
    return view(database, view).stream().filter(row -> nameOf(row).equals(stream)).toList();
  }

  private static List<Map<String, String>> view(SpannerDatabase database, String view) {
    return database.read(reads -> reads.queryText("SELECT * FROM information_schema." + view));
  }

  private static String nameOf(Map<String, String> row) {
    return field(row, "change_stream_name");
  }

  private static boolean isTrue(String text) {
    return text.equalsIgnoreCase("true") || text.equals("YES");
  }
}

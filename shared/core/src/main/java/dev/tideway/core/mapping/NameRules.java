package dev.tideway.core.mapping;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import com.google.common.primitives.Booleans;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.MappingSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.FileStore;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A session file, an overrides file or override strings, in one form.
 *
 * @param columns by source table
 * @param shardColumns by Spanner table
 * @param syntheticKeys by Spanner table
 * @param listsEveryTable whether a table that it does not mention is not meant to be copied
 */
public record NameRules(
    Renames tables,
    Map<String, Renames> columns,
    Map<String, String> shardColumns,
    Map<String, String> syntheticKeys,
    boolean listsEveryTable) {
  public static final NameRules NONE = overrides(Map.of(), Map.of());

  private record OverridesFile(
      @Nullable Map<String, String> renamedTables,
      @Nullable Map<String, Map<String, String>> renamedColumns) {}

  public static NameRules read(Settings settings, FileStore files) {
    Optional<String> session = settings.find(MappingSettings.SESSION_FILE);
    Optional<String> file = settings.find(MappingSettings.OVERRIDES_FILE);
    var tables = settings.find(MappingSettings.TABLE_OVERRIDES).orElse(Map.of());
    var columns = settings.find(MappingSettings.COLUMN_OVERRIDES).orElse(Map.of());
    if (Booleans.countTrue(
            session.isPresent(), file.isPresent(), !tables.isEmpty() || !columns.isEmpty())
        > 1) {
      throw new PreflightException(
          "Give only one of sessionFilePath, schemaOverridesFilePath, and tableOverrides with columnOverrides.");
    }
    if (session.isPresent()) {
      return SessionFile.read(files, session.get());
    }
    if (file.isPresent()) {
      OverridesFile read = JsonFile.readStrictly(files, file.get(), OverridesFile.class);
      return overrides(
          requireNonNullElse(read.renamedTables(), Map.of()),
          requireNonNullElse(read.renamedColumns(), Map.of()));
    }
    return overrides(tables, columns);
  }

  private static NameRules overrides(
      Map<String, String> tables, Map<String, Map<String, String>> columns) {
    return new NameRules(
        Renames.of(tables),
        Map.copyOf(Maps.transformValues(columns, Renames::of)),
        Map.of(),
        Map.of(),
        false);
  }
}

package dev.tideway.core.settings;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigValue;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.util.Map;
import java.util.TreeMap;

/** The file that {@code --config} names: one object of settings. */
public final class SettingsFile {
  private SettingsFile() {}

  public static Settings read(FileStore files, String path) {
    Map<String, String> given = new TreeMap<>();
    HoconFile.read(files, path).forEach((name, value) -> given.put(name, text(path, name, value)));
    try {
      return Settings.parse(given);
    } catch (PreflightException e) {
      throw new PreflightException(
          e.problems().stream().map(problem -> path + ": " + problem).toList());
    }
  }

  private static String text(String path, String name, ConfigValue value) {
    return value instanceof ConfigList items
        ? items.stream().map(item -> HoconFile.text(path, name, item)).collect(joining(","))
        : HoconFile.text(path, name, value);
  }
}

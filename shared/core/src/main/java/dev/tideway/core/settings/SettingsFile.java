package dev.tideway.core.settings;

import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import dev.tideway.core.store.FileStore;
import java.util.Map;
import java.util.TreeMap;

/** The file that {@code --config} names: one object of settings. */
public final class SettingsFile {
  private SettingsFile() {}

  public static Settings read(FileStore files, String path) {
    ConfigObject file = HoconFile.read(files, path);
    Map<String, String> given = new TreeMap<>();
    file.forEach((name, value) -> given.put(name, text(path, name, value)));
    return Settings.parse(
        given.entrySet(),
        name -> HoconFile.place(path, file.getOrDefault(name, file).origin()) + ": ");
  }

  private static String text(String path, String name, ConfigValue value) {
    return value instanceof ConfigList items
        ? items.stream().map(item -> HoconFile.text(path, name, item)).collect(joining(","))
        : HoconFile.text(path, name, value);
  }
}

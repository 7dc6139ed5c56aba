package dev.tideway.tests.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.tideway.core.Json;
import dev.tideway.tests.simulation.MemoryStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** What earlier builds wrote. A sample is never edited or removed: a new version adds a folder. */
public final class FormatSamples {
  private FormatSamples() {}

  public static byte[] bytes(String name) {
    try {
      return Resources.toByteArray(Resources.getResource("formats/" + name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String text(String name) {
    return new String(bytes(name), UTF_8);
  }

  /** From the rows of the metadata table, one JSON array a line. */
  public static MemoryStore metadata(String name) {
    MemoryStore store = new MemoryStore();
    text(name)
        .lines()
        .map(line -> Json.read(line, JsonNode.class))
        .forEach(row ->
            store
                .scopes()
                .computeIfAbsent(row.get(0).asString(), scope -> new TreeMap<>())
                .put(row.get(1).asString(), row.get(2).toString()));
    return store;
  }
}

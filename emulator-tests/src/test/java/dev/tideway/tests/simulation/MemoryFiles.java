package dev.tideway.tests.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tideway.core.Json;
import dev.tideway.core.OutageException;
import dev.tideway.core.store.FileStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import tools.jackson.databind.JsonNode;

/** A bucket in memory, as one process sees it. */
public class MemoryFiles implements FileStore {
  private final Node node;
  private final SortedMap<String, byte[]> bucket;

  public MemoryFiles(Node node, SortedMap<String, byte[]> bucket) {
    this.node = node;
    this.bucket = bucket;
  }

  /** A planted bug: a write that fails passes for done. */
  public static FileStore hidingFailures(Node node, SortedMap<String, byte[]> bucket) {
    return new MemoryFiles(node, bucket) {
      @Override
      public void write(String path, byte[] content) {
        try {
          super.write(path, content);
        } catch (OutageException e) {
          node.simulation.note("bug", "hides a failed write");
        }
      }
    };
  }

  /** Those of the letters in a file. */
  public static List<JsonNode> messages(byte[] file) {
    return new String(file, UTF_8)
        .lines()
        .map(line -> Json.read(line, JsonNode.class).get("message"))
        .toList();
  }

  @Override
  public Optional<byte[]> read(String path, int maxBytes) {
    return node.ask("read a file", () -> Optional.ofNullable(bucket.get(path)));
  }

  @Override
  public void download(String path, Path target) {
    throw new UnsupportedOperationException("No job downloads");
  }

  @Override
  public void write(String path, byte[] content) {
    node.tell("write a file", () -> bucket.put(path, content));
  }

  @Override
  public void delete(String path) {
    node.tell("delete a file", () -> bucket.remove(path));
  }

  @Override
  public List<String> list(String directory, String namePrefix) {
    String start = FileStore.join(directory, namePrefix);
    return node.ask(
        "list files",
        () -> bucket.keySet().stream().filter(path -> path.startsWith(start)).toList());
  }
}

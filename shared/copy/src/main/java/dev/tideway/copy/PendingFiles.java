package dev.tideway.copy;

import dev.tideway.core.Json;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.store.FileStore;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.Map;

/** The files that the rows since a range's last save will go into. */
final class PendingFiles {
  private final CopyFiles files;
  private final boolean writesAvro;
  private final Map<TableCopy, AvroFiles> avro = new HashMap<>();
  private ByteArrayOutputStream rejected = new ByteArrayOutputStream();
  private ByteArrayOutputStream filtered = new ByteArrayOutputStream();
  private final ByteArrayOutputStream differences = new ByteArrayOutputStream();

  PendingFiles(CopyFiles files) {
    this.files = files;
    this.writesAvro = files.settings().find(CopySettings.AVRO_DIRECTORY).isPresent();
  }

  boolean writesAvro() {
    return writesAvro;
  }

  void add(CopyRow row) {
    if (!row.isBoundForSpanner()) {
      Json.writeLine(
          CopyLetters.of(row, files.settings().sourceType()),
          row.isFiltered() ? filtered : rejected);
    }
    if (writesAvro) {
      avro.computeIfAbsent(row.copy(), copy -> new AvroFiles(copy.converter())).add(row.values());
    }
  }

  void addDifference(Object line) {
    Json.writeLine(line, differences);
  }

  long bytes() {
    return differences.size()
        + rejected.size()
        + filtered.size()
        + avro.values().stream().mapToLong(AvroFiles::bytes).sum();
  }

  /** Returns once they are durable, and says whether there were any. */
  boolean store(String name) {
    Map<String, byte[]> contents = new HashMap<>();
    contents.put(FileStore.join(files.rejectedDirectory(), name + ".json"), rejected.toByteArray());
    contents.put(FileStore.join(files.filteredDirectory(), name + ".json"), filtered.toByteArray());
    contents.put(
        FileStore.join(files.differencesDirectory(), name + ".json"), differences.toByteArray());
    differences.reset();
    rejected = new ByteArrayOutputStream();
    filtered = new ByteArrayOutputStream();
    avro.forEach((copy, rows) ->
        rows.finish()
            .forEach((suffix, content) ->
                contents.put(
                    FileStore.join(
                        files
                            .avroDirectory(copy.sourceName(), copy.converter().shard())
                            .orElseThrow(),
                        name + suffix),
                    content)));
    contents.values().removeIf(content -> content.length == 0);
    contents.forEach(files.store()::write);
    return !contents.isEmpty();
  }
}

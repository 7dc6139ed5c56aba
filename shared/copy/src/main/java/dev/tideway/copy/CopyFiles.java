package dev.tideway.copy;

import dev.tideway.core.Names;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a copy's files lie: rejected rows, filtered rows, Avro and reports. A file's name starts
 * with that of the work that made it.
 */
public record CopyFiles(Settings settings, FileStore store) {
  String rejectedDirectory() {
    return new DeadLetters(store, settings.copyDeadLetterDirectory())
        .path(DeadLetters.Folder.SEVERE);
  }

  String filteredDirectory() {
    return FileStore.join(settings.get(Catalog.OUTPUT_DIRECTORY), "filteredEvents");
  }

  public String differencesDirectory() {
    return FileStore.join(settings.get(Catalog.OUTPUT_DIRECTORY), "differences");
  }

  /** The files of differences that one run has found. */
  public List<String> differences(String run) {
    return store.list(differencesDirectory(), new Ledger(run).filePrefix());
  }

  Optional<String> avroDirectory(String sourceTable, String shard) {
    return settings
        .find(CopySettings.AVRO_DIRECTORY)
        .map(root ->
            FileStore.join(
                root,
                Names.folder(sourceTable) + (shard.isEmpty() ? "" : "/" + Names.folder(shard))));
  }

  String report(String run) {
    return FileStore.join(settings.get(Catalog.OUTPUT_DIRECTORY), "reports/copy-" + run + ".json");
  }

  /** The paths of the files for these tables whose names start with a prefix. */
  List<String> find(String prefix, List<TableCopy> tables) {
    Stream<String> avro =
        tables.stream()
            .flatMap(
                table -> avroDirectory(table.sourceName(), table.converter().shard()).stream());
    return Stream.concat(
            Stream.of(rejectedDirectory(), filteredDirectory(), differencesDirectory()), avro)
        .flatMap(directory -> store.list(directory, prefix).stream())
        .toList();
  }

  /** Removes the files of work that is being done again. */
  void discardAll(List<String> prefixes) {
    if (!prefixes.isEmpty()) {
      Stream.concat(
              Stream.of(rejectedDirectory(), filteredDirectory(), differencesDirectory()),
              settings.find(CopySettings.AVRO_DIRECTORY).stream())
          .flatMap(directory -> store.list(directory, "").stream())
          .filter(path -> prefixes.stream().anyMatch(FileStore.nameOf(path)::startsWith))
          .forEach(store::delete);
    }
  }
}

package dev.tideway.core.mapping;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.google.common.collect.Maps;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The Spanner Migration Tool's session file. Equal ids pair a table or a column with its
 * counterpart. Only names are taken from it.
 */
record SessionFile(
    @Nullable Map<String, Table> srcSchema,
    @Nullable Map<String, Table> spSchema,
    @Nullable Map<String, SyntheticKey> syntheticPKeys) {
  record Table(
      @JsonProperty(required = true) @JsonSetter(nulls = Nulls.FAIL) String name,
      @Nullable List<String> colIds,
      @Nullable Map<String, Column> colDefs,
      @Nullable String shardIdColumn) {
    /** By id. Where there is a list of ids, the tool has dropped the columns that it lacks. */
    Map<String, String> columns() {
      Map<String, Column> defined = requireNonNullElse(colDefs, Map.of());
      Set<String> listed =
          colIds == null || colIds.isEmpty() ? defined.keySet() : Set.copyOf(colIds);
      return Maps.transformValues(Maps.filterKeys(defined, listed::contains), Column::name);
    }
  }

  record Column(@JsonProperty(required = true) @JsonSetter(nulls = Nulls.FAIL) String name) {}

  record SyntheticKey(@Nullable String colId) {}

  static NameRules read(FileStore files, String path) {
    SessionFile file = JsonFile.read(files, path, SessionFile.class);
    Map<String, Table> source = file.srcSchema();
    Map<String, Table> spanner = file.spSchema();
    if (source == null || spanner == null) {
      throw new PreflightException(
          path
              + ", line 1: SrcSchema or SpSchema is missing, so this is no session file of the Spanner Migration Tool.");
    }
    Map<String, Renames> columns = new HashMap<>();
    Map<String, String> shardColumns = new HashMap<>();
    Map<String, String> syntheticKeys = new HashMap<>();
    spanner.forEach((id, table) -> {
      Map<String, String> names = table.columns();
      Optional.ofNullable(source.get(id))
          .ifPresent(own -> columns.put(own.name(), pair(own.columns(), names)));
      Optional.ofNullable(table.shardIdColumn())
          .map(names::get)
          .ifPresent(column -> shardColumns.put(table.name(), column));
      Optional.ofNullable(file.syntheticPKeys())
          .map(keys -> keys.get(id))
          .map(SyntheticKey::colId)
          .map(names::get)
          .ifPresent(column -> syntheticKeys.put(table.name(), column));
    });
    return new NameRules(
        pair(Maps.transformValues(source, Table::name), Maps.transformValues(spanner, Table::name)),
        columns,
        shardColumns,
        syntheticKeys,
        true);
  }

  private static Renames pair(Map<String, String> source, Map<String, String> spanner) {
    Renames names = new Renames(new TreeMap<>(), new HashSet<>(), new HashSet<>());
    source.forEach((id, name) ->
        Optional.ofNullable(spanner.get(id))
            .ifPresentOrElse(
                other -> names.renamed().put(name, other), () -> names.dropped().add(name)));
    names.added().addAll(Maps.filterKeys(spanner, id -> !source.containsKey(id)).values());
    return names;
  }
}

package dev.tideway.core.source;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.tideway.core.Surroundings;
import dev.tideway.core.settings.ConnectionFile;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.settings.Vault;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.StagedFiles;
import java.util.List;
import java.util.Map;

/** What it takes to open the shards. */
public record SourceAccess(
    Settings settings,
    FileStore files,
    Vault vault,
    StagedFiles staged,
    ConnectionLimits limits,
    Map<String, String> environment) {
  /** The caller closes {@link #staged}. */
  public static SourceAccess of(
      Settings settings, Surroundings surroundings, ConnectionLimits limits) {
    Vault vault = new Vault(surroundings.secrets(), settings);
    StagedFiles staged = new StagedFiles(settings, surroundings.files(), vault);
    return new SourceAccess(
        settings, surroundings.files(), vault, staged, limits, surroundings.environment());
  }

  /** The shards of the connection file. */
  public List<ShardConfig> shards() {
    return ConnectionFile.read(settings, files, vault).stream()
        .map(shard ->
            shard.withProperties(
                ImmutableMap.copyOf(Maps.transformValues(shard.properties(), staged::redirect))))
        .toList();
  }
}

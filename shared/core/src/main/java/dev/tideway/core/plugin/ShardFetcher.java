package dev.tideway.core.plugin;

import com.google.cloud.teleport.v2.spanner.utils.IShardIdFetcher;
import com.google.cloud.teleport.v2.spanner.utils.ShardIdRequest;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.StagedFiles;
import dev.tideway.core.value.ValueException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The user's shard fetcher. */
public final class ShardFetcher {
  private static final Plugins.Kind<IShardIdFetcher> KIND =
      new Plugins.Kind<>(
          IShardIdFetcher.class,
          IShardIdFetcher::init,
          ReplicateSettings.FETCHER_JARS,
          ReplicateSettings.FETCHER_CLASS,
          ReplicateSettings.FETCHER_PARAMETERS);

  private final IShardIdFetcher plugin;

  private ShardFetcher(IShardIdFetcher plugin) {
    this.plugin = plugin;
  }

  public static Optional<ShardFetcher> load(Settings settings, StagedFiles staged) {
    return Plugins.load(KIND, settings, staged).map(ShardFetcher::new);
  }

  /** What the plug-in threw is the exception's cause. */
  public @Nullable String shardOf(String table, Map<String, @Nullable Object> row)
      throws ValueException {
    return Plugins.call(plugin, () -> plugin.getShardId(new ShardIdRequest(table, row)))
        .getLogicalShardId();
  }
}

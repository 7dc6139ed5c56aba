package dev.tideway.core.plugin;

import static java.util.Objects.requireNonNullElse;

import com.google.cloud.teleport.v2.spanner.utils.ISpannerMigrationTransformer;
import com.google.cloud.teleport.v2.spanner.utils.MigrationTransformationRequest;
import com.google.cloud.teleport.v2.spanner.utils.MigrationTransformationResponse;
import com.google.common.base.Strings;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.tideway.core.settings.MappingSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.StagedFiles;
import dev.tideway.core.value.ValueException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * The user's transformer. Each call gives the columns to override, or nothing when the row is
 * filtered out.
 */
public final class Transformer {
  private static final String INSERT = "INSERT";
  private static final Plugins.Kind<ISpannerMigrationTransformer> KIND =
      new Plugins.Kind<>(
          ISpannerMigrationTransformer.class,
          ISpannerMigrationTransformer::init,
          MappingSettings.TRANSFORMER_JARS,
          MappingSettings.TRANSFORMER_CLASS,
          MappingSettings.TRANSFORMER_PARAMETERS);

  private final ISpannerMigrationTransformer plugin;

  private Transformer(ISpannerMigrationTransformer plugin) {
    this.plugin = plugin;
  }

  public static Optional<Transformer> load(Settings settings, StagedFiles staged) {
    return Plugins.load(KIND, settings, staged).map(Transformer::new);
  }

  /** Differs when its code does. */
  public String fingerprint() {
    Hasher hasher = Hashing.sha256().newHasher().putUnencodedChars(plugin.getClass().getName());
    if (plugin.getClass().getClassLoader() instanceof URLClassLoader loader) {
      for (URL jar : loader.getURLs()) {
        // By content, as building the same code again makes another file.
        try (JarFile entries = new JarFile(URI.create(jar.toString()).getPath())) {
          entries.stream()
              .filter(entry -> !entry.getName().startsWith("META-INF/"))
              .mapToLong(JarEntry::getCrc)
              .sorted()
              .forEach(hasher::putLong);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return hasher.hash().toString();
  }

  public Optional<Map<String, @Nullable Object>> toSpanner(
      String sourceTable, Map<String, @Nullable Object> row, String shard) throws ValueException {
    return overlay(() -> plugin.toSpannerRow(request(sourceTable, row, shard, INSERT)));
  }

  public Optional<Map<String, @Nullable Object>> toSource(
      String spannerTable, Map<String, @Nullable Object> row, String shard, String event)
      throws ValueException {
    // The reverse template's name for a lone shard that has no id.
    return overlay(() ->
        plugin.toSourceRow(
            request(spannerTable, row, shard.isEmpty() ? "single_shard" : shard, event)));
  }

  /**
   * A second chance for a row that Spanner refused. JARs from before the method existed change
   * nothing.
   */
  public Optional<Map<String, @Nullable Object>> mendRefused(
      String spannerTable, Map<String, @Nullable Object> row, String shard) throws ValueException {
    return overlay(() -> {
      try {
        return plugin.transformFailedSpannerMutation(request(spannerTable, row, shard, INSERT));
      } catch (AbstractMethodError absent) {
        return new MigrationTransformationResponse(null, false);
      }
    });
  }

  /** The plug-in may change its copy of the row. */
  private static MigrationTransformationRequest request(
      String table, Map<String, @Nullable Object> row, String shard, String event) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>(row);
    copy.replaceAll((name, value) -> value instanceof Object[] items ? items.clone() : value);
    return new MigrationTransformationRequest(table, copy, Strings.emptyToNull(shard), event);
  }

  private Optional<Map<String, @Nullable Object>> overlay(
      Callable<@Nullable MigrationTransformationResponse> method) throws ValueException {
    MigrationTransformationResponse response = Plugins.call(plugin, method);
    return response.isEventFiltered()
        ? Optional.empty()
        : Optional.of(requireNonNullElse(response.getResponseRow(), Map.of()));
  }
}

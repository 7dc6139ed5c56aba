package dev.tideway.sources.spanner;

import com.google.common.collect.ImmutableList;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.HoconFile;
import dev.tideway.core.settings.Setting;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceAccess;
import dev.tideway.core.source.SourceDatabase;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.SpannerEndpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Spanner as {@code sourceType}. Its connection file names one database. */
public final class SpannerTarget implements SourceDatabase {
  private static final String LIST = "shardConfigs";
  private static final String SHAPE =
      "[{\"projectId\": ..., \"instanceId\": ..., \"databaseId\": ...}]";
  private static final ImmutableList<Setting<String>> MEMBERS =
      ImmutableList.of(Catalog.PROJECT, Catalog.INSTANCE, Catalog.DATABASE);

  @Override
  public String name() {
    return "spanner";
  }

  @Override
  public List<Source> open(SourceAccess access) {
    Settings settings = access.settings();
    String file = settings.get(SourceSettings.SOURCE_CONFIG);
    if (file.regionMatches(true, 0, "jdbc:", 0, 5)) {
      throw new PreflightException(
          "With sourceType=spanner, sourceShardsFilePath must be a file like "
              + SHAPE
              + ", not a URL.");
    }
    Settings target = read(access.files(), file);
    requireAnother(settings, target, file);
    ShardConfig config =
        new ShardConfig(
            "",
            target.get(Catalog.PROJECT) + "/" + target.get(Catalog.INSTANCE),
            target.get(Catalog.DATABASE),
            "",
            Optional.empty(),
            () -> "",
            () -> "",
            Map.of());
    return List.of(
        new SpannerSource(
            config,
            new SpannerEndpoint(settings, access.environment()),
            target.databasePath(),
            settings.checkpointTable()));
  }

  /** A project has both an id and a number, and neither tells the other. */
  private static void requireAnother(Settings origin, Settings target, String file) {
    if (!Stream.of(Catalog.INSTANCE, Catalog.DATABASE)
        .allMatch(member -> origin.find(member).equals(target.find(member)))) {
      return;
    }
    String own = origin.get(Catalog.PROJECT);
    String other = target.get(Catalog.PROJECT);
    if (own.equals(other)) {
      throw new PreflightException(
          "%s names %s, which is the origin itself. Name another database."
              .formatted(file, target.databasePath()));
    }
    if (own.matches("\\d+") != other.matches("\\d+")) {
      throw new PreflightException(
          "%s names %s, which may be the origin itself. Give both projects by their ids."
              .formatted(file, target.databasePath()));
    }
  }

  /** The members have the names and the rules of the origin's settings. */
  private static Settings read(FileStore files, String file) {
    if (!(HoconFile.member(HoconFile.readWithBareList(files, file, LIST), LIST).orElse(null)
            instanceof ConfigList entries
        && entries.size() == 1
        && entries.getFirst() instanceof ConfigObject entry)) {
      throw new PreflightException(
          file + " must list exactly one database, as a Spanner target has no shards: " + SHAPE);
    }
    String place = HoconFile.place(file, entry.origin()) + ": ";
    Findings findings = new Findings();
    Map<String, String> members = new HashMap<>();
    for (Setting<String> member : MEMBERS) {
      String name = member.name();
      HoconFile.member(entry, name)
          .map(value -> HoconFile.text(file, name, value).strip())
          .filter(text -> !text.isEmpty())
          .ifPresentOrElse(
              text -> members.put(name, text),
              () ->
                  findings.problem(
                      place + name + " is missing. The file should look like " + SHAPE));
    }
    findings.refuseIfAnyProblem();
    try {
      return Settings.parse(members);
    } catch (PreflightException e) {
      throw new PreflightException(e.problems().stream().map(place::concat).toList());
    }
  }
}

package dev.tideway.core.settings;

import com.google.common.base.Ascii;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Validated, frozen settings. The command line, files and the workflow's argument all end here. */
public final class Settings {
  private final SortedMap<String, String> values;

  private Settings(SortedMap<String, String> values) {
    this.values = values;
  }

  /** Checks every name and value, and reports all that are wrong. A blank value means unset. */
  public static Settings parse(Map<String, String> given) {
    return parse(given.entrySet());
  }

  /** As {@link #parse(Map)}, where a name may come twice, but only with one value. */
  public static Settings parse(Collection<Map.Entry<String, String>> given) {
    Findings findings = new Findings();
    SortedMap<String, String> values = new TreeMap<>();
    for (Map.Entry<String, String> entry : given) {
      String name = entry.getKey().strip();
      String text = entry.getValue().strip();
      Optional<Setting<?>> known = named(name);
      if (known.isPresent()) {
        if (!text.isEmpty()) {
          accept(known.get(), name, text, values, findings);
        }
      } else if (Catalog.UNSUPPORTED.stream().anyMatch(name::equalsIgnoreCase)) {
        if (!text.isEmpty()) {
          findings.problem(
              name
                  + " is a parameter of the templates that this version of Tideway does not support. Remove it if the job can do without.");
        }
      } else if (Catalog.NEEDLESS.stream().noneMatch(name::equalsIgnoreCase)) {
        findings.problem("Unknown setting " + name + ". Did you mean " + nearest(name) + "?");
      }
    }
    findings.refuseIfAnyProblem();
    return new Settings(values);
  }

  private static void accept(
      Setting<?> setting, String name, String text, Map<String, String> values, Findings findings) {
    try {
      Object value = setting.parser().apply(text);
      String earlier = values.put(setting.name(), setting.isPath() ? value.toString() : text);
      if (earlier != null && !setting.parser().apply(earlier).equals(value)) {
        findings.problem(
            String.join(" or ", setting.spellings())
                + " is given twice, with different values. Keep one.");
      }
    } catch (IllegalArgumentException e) {
      // A path may be a URL with a password in it.
      findings.problem(
          name + " must be " + e.getMessage() + (setting.isPath() ? "." : ", not '" + text + "'."));
    }
  }

  private static Optional<Setting<?>> named(String name) {
    return Catalog.all().stream()
        .filter(setting -> setting.spellings().stream().anyMatch(name::equalsIgnoreCase))
        .findFirst();
  }

  private static String nearest(String name) {
    String typed = Ascii.toLowerCase(name);
    return Catalog.all().stream()
        .flatMap(setting -> setting.spellings().stream())
        .min(
            Comparator.comparing(
                known ->
                    LevenshteinDistance.getDefaultInstance()
                        .apply(typed, Ascii.toLowerCase(known))))
        .orElseThrow();
  }

  /** These settings, with those of {@code stronger} in their place. */
  public Settings overriddenBy(Settings stronger) {
    SortedMap<String, String> merged = new TreeMap<>(values);
    merged.putAll(stronger.values);
    return new Settings(merged);
  }

  public Settings without(Setting<?> setting) {
    SortedMap<String, String> rest = new TreeMap<>(values);
    rest.remove(setting.name());
    return new Settings(rest);
  }

  /** Fails, naming every one of these that is unset. */
  public void require(Setting<?>... settings) {
    List<String> missing =
        Stream.of(settings)
            .filter(setting -> find(setting).isEmpty())
            .map(Settings::missing)
            .toList();
    if (!missing.isEmpty()) {
      throw new PreflightException(missing);
    }
  }

  private static String missing(Setting<?> setting) {
    return "--" + setting.name() + " is required. " + setting.description();
  }

  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable(values.get(setting.name()))
        .or(setting::fallback)
        .map(setting.parser());
  }

  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow(() -> new PreflightException(missing(setting)));
  }

  /** What was given, under the main names. {@link #parse} reads it back. */
  public Map<String, String> asMap() {
    return Collections.unmodifiableMap(values);
  }

  public String databasePath() {
    return databasePath(get(Catalog.INSTANCE), get(Catalog.DATABASE));
  }

  private String databasePath(String instance, String database) {
    return "projects/" + get(Catalog.PROJECT) + "/instances/" + instance + "/databases/" + database;
  }

  public String metadataPath() {
    return databasePath(
        find(Catalog.METADATA_INSTANCE).orElseGet(() -> get(Catalog.INSTANCE)),
        get(Catalog.METADATA_DATABASE));
  }

  public String copyDeadLetterDirectory() {
    return FileStore.join(get(Catalog.OUTPUT_DIRECTORY), "dlq");
  }

  public String replicateDeadLetterDirectory() {
    return find(Catalog.DEAD_LETTER_DIRECTORY).orElseGet(this::copyDeadLetterDirectory);
  }

  public String checkpointTable() {
    return get(Catalog.SHADOW_PREFIX) + "checkpoint";
  }

  /** These settings, with the metadata's instance no longer following {@code instanceId}. */
  public Settings withMetadataPinned() {
    return parse(
            Map.of(
                Catalog.METADATA_INSTANCE.name(),
                find(Catalog.METADATA_INSTANCE).orElseGet(() -> get(Catalog.INSTANCE))))
        .overriddenBy(this);
  }
}

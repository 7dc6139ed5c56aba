package dev.tideway.core.settings;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Validated, frozen settings. The command line, files and the workflow's argument all end here. */
public final class Settings {
  private static final int MAX_GIVEN = 1000;
  private static final int MAX_QUOTED = 100;
  private final SortedMap<String, String> values;

  private final Set<String> ignored;

  private Settings(SortedMap<String, String> values, Set<String> ignored) {
    this.values = values;
    this.ignored = ignored;
  }

  /** Checks every name and value, and reports all that are wrong. A blank value means unset. */
  public static Settings parse(Map<String, String> given) {
    return parse(given.entrySet());
  }

  /** As {@link #parse(Map)}, where a name may come twice, but only with one value. */
  public static Settings parse(Collection<Map.Entry<String, String>> given) {
    return parse(given, name -> "");
  }

  /** Each problem starts with what {@code placeOf} gives for its setting's name. */
  static Settings parse(
      Collection<Map.Entry<String, String>> given, UnaryOperator<String> placeOf) {
    if (given.size() > MAX_GIVEN) {
      throw new PreflightException(
          placeOf.apply("")
              + "There are more than "
              + MAX_GIVEN
              + " names, so these are no settings.");
    }
    Findings findings = new Findings();
    SortedMap<String, String> values = new TreeMap<>();
    Set<String> ignored = new TreeSet<>();
    for (Map.Entry<String, String> entry : given) {
      String name = entry.getKey().strip();
      String text = entry.getValue();
      Optional<Setting<?>> known = named(name);
      Consumer<String> problems =
          problem -> findings.problem(placeOf.apply(entry.getKey()) + problem);
      if (IgnoredSettings.includes(name, text)) {
        ignored.add(name);
      } else if (known.isPresent()) {
        if (!text.isBlank()) {
          accept(known.get(), name, text, values, problems);
        }

      } else {
        problems.accept(
            "Unknown setting %s. Did you mean %s?"
                .formatted(
                    quotable(name),
                    Spelling.nearest(
                        name,
                        Catalog.all().stream().flatMap(setting -> setting.spellings().stream()))));
      }
    }
    findings.refuseIfAnyProblem();
    return new Settings(values, ignored);
  }

  private static void accept(
      Setting<?> setting,
      String name,
      String text,
      Map<String, String> values,
      Consumer<String> problems) {
    try {
      String tidy = setting.tidier().apply(text);
      Object value = setting.parser().apply(tidy);
      String earlier = values.put(setting.name(), tidy);
      if (earlier != null && !setting.parser().apply(earlier).equals(value)) {
        problems.accept(
            String.join(" or ", setting.spellings())
                + " is given twice, with different values. Keep one.");
      }
    } catch (IllegalArgumentException e) {
      // A path may be a URL with a password in it.
      problems.accept(
          name
              + " must be "
              + e.getMessage()
              + (setting.isPath() ? "." : ", not '" + quotable(text) + "'."));
    }
  }

  private static Optional<Setting<?>> named(String name) {
    return Catalog.all().stream()
        .filter(setting -> setting.spellings().stream().anyMatch(name::equalsIgnoreCase))
        .findFirst();
  }

  /** After a wrong delimiter, the next settings are part of the text, a password among them. */
  private static String quotable(String text) {
    return Ascii.truncate(text, MAX_QUOTED, "...").replaceFirst("(?s)=.*", "=...");
  }

  /** These settings, with those of {@code stronger} in their place. */
  public Settings overriddenBy(Settings stronger) {
    SortedMap<String, String> merged = new TreeMap<>(values);
    merged.putAll(stronger.values);
    return new Settings(merged, new TreeSet<>(Sets.union(ignored, stronger.ignored)));
  }

  public Settings without(Setting<?> setting) {
    SortedMap<String, String> rest = new TreeMap<>(values);
    rest.remove(setting.name());
    return new Settings(rest, ignored);
  }

  /** Without any password in plain text, so that they may be stored or sent. */
  public Settings withoutSecrets() {
    boolean plainPassword =
        find(SourceSettings.PASSWORD)
            .filter(text ->
                !Vault.isSecretName(text)
                    && !(Vault.looksEncrypted(text) && find(SourceSettings.KMS_KEY).isPresent()))
            .isPresent();
    Settings rest = plainPassword ? without(SourceSettings.PASSWORD) : this;
    return find(SourceSettings.SOURCE_CONFIG).filter(JdbcUrl::holdsSecret).isPresent()
        ? rest.without(SourceSettings.SOURCE_CONFIG)
        : rest;
  }

  /** The one notice about names that were given and have no effect. */
  public Optional<String> notice() {
    return ignored.isEmpty()
        ? Optional.empty()
        : Optional.of("Ignored, as only Dataflow needs them: " + String.join(", ", ignored) + ".");
  }

  public String sourceType() {
    return find(SourceSettings.SOURCE_TYPE)
        .or(() -> find(SourceSettings.SOURCE_CONFIG).flatMap(JdbcUrl::schemeOf))
        .orElse(namesAstra() ? "astra_db" : "mysql");
  }

  private boolean namesAstra() {
    return find(SourceSettings.ASTRA_DATABASE).isPresent();
  }

  /** Fails, naming every one of these that is unset. */
  public void require(Setting<?>... settings) {
    List<String> missing =
        Stream.of(settings)
            .filter(setting -> find(setting).isEmpty())
            .filter(setting -> !(setting.equals(SourceSettings.SOURCE_CONFIG) && namesAstra()))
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
    return find(ReplicateSettings.DEAD_LETTER_DIRECTORY).orElseGet(this::copyDeadLetterDirectory);
  }

  public String checkpointTable() {
    return get(ReplicateSettings.SHADOW_PREFIX) + "checkpoint";
  }

  /** These settings, with the metadata's instance no longer following {@code instanceId}. */
  public Settings withMetadataPinned() {
    return parse(
            Map.of(
                Catalog.METADATA_INSTANCE.name(),
                find(Catalog.METADATA_INSTANCE).orElseGet(() -> get(Catalog.INSTANCE))))
        .overriddenBy(this);
  }

  /** One of the folders beside severe/ and retry/. */
  public String replicateFolder(Setting<String> name) {
    return FileStore.join(replicateDeadLetterDirectory(), get(name));
  }

  public Settings with(Setting<?> setting, String value) {
    return overriddenBy(parse(Map.of(setting.name(), value)));
  }

  public boolean onlyVerifies() {
    return get(ToolSettings.VERIFY).equals("only");
  }
}

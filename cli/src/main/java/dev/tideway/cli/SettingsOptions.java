package dev.tideway.cli;

import com.google.common.base.Splitter;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Setting;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SettingsFile;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.store.FileStore;
import dev.tideway.gcp.AnyFileStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Model.ArgGroupSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/**
 * The ways to give settings on the command line. Options beat --parameters, which beats --config.
 */
final class SettingsOptions {
  private static final String CONFIG = "--config";
  private static final String PARAMETERS = "--parameters";

  /** gcloud's way to choose another delimiter, as in ^;^a=1,2;b=3. */
  private static final Pattern DELIMITER = Pattern.compile("\\^([^^]+)\\^(.*)", Pattern.DOTALL);

  private SettingsOptions() {}

  static void addTo(CommandSpec command) {
    command.addOption(
        OptionSpec.builder(CONFIG)
            .paramLabel("FILE")
            .type(String.class)
            .description("Settings in a JSON or HOCON file.")
            .build());
    command.addOption(
        repeatable(PARAMETERS)
            .paramLabel("A=B,C=D")
            .arity("1")
            .description("Settings as gcloud takes them.")
            .build());
    Catalog.GROUPS.forEach((topic, settings) -> {
      ArgGroupSpec.Builder group =
          ArgGroupSpec.builder()
              .heading("%n" + topic + ":%n")
              .validate(false)
              .order(Catalog.GROUPS.keySet().asList().indexOf(topic));
      settings.forEach(setting -> group.addArg(option(setting)));
      command.addArgGroup(group.build());
    });
    // Settings.parse names what is unknown, and suggests the nearest.
    command.parser().unmatchedArgumentsAllowed(true).expandAtFiles(false);
  }

  private static OptionSpec option(Setting<?> setting) {
    String fallback =
        setting
            .fallback()
            .filter(_ -> !setting.isFlag())
            .map(value -> " Default: " + value + ".")
            .orElse("");
    OptionSpec.Builder option =
        repeatable(setting.spellings().stream().map("--"::concat).toArray(String[]::new))
            .paramLabel(setting.label())
            .description(setting.description() + fallback);
    return (setting.isFlag()
            ? option.arity("0..1").fallbackValue("true").hideParamSyntax(true).paramLabel("BOOL")
            : option.arity("1"))
        .build();
  }

  private static OptionSpec.Builder repeatable(String... names) {
    return OptionSpec.builder(names).type(List.class).auxiliaryTypes(String.class);
  }

  static Settings read(ParseResult parsed, Map<String, String> environment) {
    List<Map.Entry<String, String>> options = new ArrayList<>();
    for (Setting<?> setting : Catalog.all()) {
      parsed
          .<List<String>>matchedOptionValue("--" + setting.name(), List.of())
          .forEach(value -> options.add(Map.entry(setting.name(), value)));
    }
    options.addAll(unmatched(parsed.unmatched()));
    List<Map.Entry<String, String>> parameters =
        parsed.<List<String>>matchedOptionValue(PARAMETERS, List.of()).stream()
            .flatMap(text -> parameters(text).stream())
            .toList();
    String config = parsed.matchedOptionValue(CONFIG, "");

    Findings findings = new Findings();
    List<Optional<Settings>> layers =
        List.of(
            config.isEmpty()
                ? Optional.empty()
                : findings.attempt(() -> SettingsFile.read(new AnyFileStore(environment), config)),
            findings.attempt(() -> Settings.parse(parameters)),
            findings.attempt(() -> Settings.parse(options)));
    findings.refuseIfAnyProblem();
    Settings settings =
        layers.stream().flatMap(Optional::stream).reduce(Settings::overriddenBy).orElseThrow();
    // A deployment sets it for itself.
    if (FileStore.isBucketPath(config)
        && !settings.get(Catalog.RUNNER).equals("cloud")
        && settings.find(SourceSettings.DISABLED_ALGORITHMS).isPresent()) {
      throw new PreflightException(
          "disabledAlgorithms must be set before the first TLS connection, so --config must be a local file.");
    }
    return settings;
  }

  private static List<Map.Entry<String, String>> unmatched(List<String> words) {
    List<Map.Entry<String, String>> pairs = new ArrayList<>();
    Deque<String> rest = new ArrayDeque<>(words);
    while (!rest.isEmpty()) {
      String word = rest.remove();
      if (!word.startsWith("--")) {
        throw new PreflightException(
            // It may be part of a password.
            "An argument is no --name=value setting. Put a value that has spaces in quotes; see --help.");
      }
      boolean valueFollows = !rest.isEmpty() && !rest.element().startsWith("--");
      pairs.add(
          pair(
              word.substring(2)
                  + (word.contains("=") ? "" : "=" + (valueFollows ? rest.remove() : "true"))));
    }
    return pairs;
  }

  /** A comma that no name follows belongs to the value, as in tables=a,b. */
  static List<Map.Entry<String, String>> parameters(String text) {
    Matcher custom = DELIMITER.matcher(text);
    Stream<String> pairs =
        custom.matches()
            ? Splitter.on(custom.group(1)).omitEmptyStrings().splitToStream(custom.group(2))
            : Splitter.onPattern(",(?=\\s*(\\w+\\s*=|$))")
                .omitEmptyStrings()
                .trimResults()
                .splitToStream(text);
    return pairs.map(SettingsOptions::pair).toList();
  }

  private static Map.Entry<String, String> pair(String text) {
    List<String> sides = Splitter.on('=').limit(2).splitToList(text);
    if (sides.size() < 2) {
      throw new PreflightException("--parameters takes name=value pairs, separated by commas.");
    }
    return Map.entry(sides.getFirst(), sides.get(1));
  }
}

package dev.tideway.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.tideway.cli.demo.Demo;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Every command, and the parser and help that are made from them. */
final class Commands {
  private static final String CONFIG = " --config tideway.json";

  /** With {@code examples} for its help. */
  record Command(
      String name, String purpose, List<String> examples, Function<Invocation, Outcome> action) {}

  private static final ImmutableMap<String, List<Command>> BY_STAGE =
      ImmutableMap.of(
          "Prepare",
              List.of(
                  new Command(
                      "demo",
                      "Run the whole round trip on emulators and local databases.",
                      List.of("", " --sourceType=mysql"),
                      Demo::run),
                  new Command(
                      "schema",
                      "Print Spanner DDL that holds the source's data without loss.",
                      List.of(
                          " --sourceType=postgresql --sourceConfigURL=shards.json > schema.sql"),
                      SchemaCommand::run),
                  new Command(
                      "check",
                      "Find every problem of both directions, each with its fix.",
                      List.of(CONFIG + " --changeStreamName=everything"),
                      CheckCommand::run)),
          "Move",
              List.of(
                  new Command(
                      "copy",
                      "Copy the source into Spanner. The same command again resumes.",
                      List.of(
                          " --projectId=acme --instanceId=main --databaseId=shop \\%n    --sourceType=postgresql --sourceConfigURL=shards.json",
                          CONFIG + " --verify=after"),
                      CopyCommand::run),
                  new Command(
                      "verify",
                      "Compare both sides by value, and on request mend one.",
                      List.of(CONFIG, CONFIG + " --tables=orders --repair=spanner"),
                      VerifyCommand::run)),
          "Keep the way back open",
              List.of(
                  new Command(
                      "replicate",
                      "Apply Spanner's changes to the source, until stopped or endTimestamp.",
                      List.of(CONFIG + " --changeStreamName=everything"),
                      ReplicateCommand::run),
                  new Command(
                      "cutback",
                      "Wait for every shard, and say whether going back is safe.",
                      List.of(CONFIG, CONFIG + " --seal"),
                      CutbackCommand::run)),
          "At any time",
              List.of(
                  new Command(
                      "status",
                      "Show progress, lag and dead letters.",
                      List.of(CONFIG + " --watch", CONFIG + " --html=status.html"),
                      StatusCommand::run),
                  new Command(
                      "replay",
                      "Try the dead letters again, once.",
                      List.of(CONFIG),
                      ReplayCommand::run),
                  new Command(
                      "completion",
                      "Print a completion script for bash and zsh.",
                      List.of(" > ~/.local/share/bash-completion/completions/tideway"),
                      _ -> completion())));

  private Commands() {}

  private static Outcome completion() {
    String script = AutoComplete.bash("tideway", parser(_ -> true));
    return new Outcome(ExitStatus.CLEAN, Map.of("script", script), script);
  }

  /** Only the wanted commands take settings, as building those of all would slow every start. */
  static CommandLine parser(Predicate<String> wanted) {
    CommandSpec root =
        CommandSpec.create()
            .name("tideway")
            .mixinStandardHelpOptions(true)
            .version("Tideway " + Tideway.class.getPackage().getImplementationVersion());
    root.usageMessage()
        .width(100)
        .description("Moves a database into Spanner, and keeps the way back open.")
        .commandListHeading("")
        .exitCodeListHeading("%nExit status:%n")
        .exitCodeList(
            Stream.of(ExitStatus.values())
                .collect(
                    ImmutableMap.toImmutableMap(
                        status -> String.valueOf(status.code), status -> status.meaning)))
        .footer("%nFor a command's settings and examples: tideway COMMAND --help");
    BY_STAGE.values().stream()
        .flatMap(List::stream)
        .forEach(command -> {
          CommandSpec spec = specOf(command);
          if (wanted.test(command.name())) {
            SettingsOptions.addTo(spec);
          }
          root.addSubcommand(command.name(), spec);
        });
    CommandLine parser = new CommandLine(root);
    root.usageMessage()
        .sectionMap()
        .put(
            UsageMessageSpec.SECTION_KEY_COMMAND_LIST,
            help ->
                BY_STAGE.entrySet().stream()
                    .map(stage ->
                        "%n%s:%n".formatted(stage.getKey())
                            + stage.getValue().stream()
                                .map(command ->
                                    "  %-12s%s%n".formatted(command.name(), command.purpose()))
                                .collect(joining()))
                    .collect(joining()));
    return parser;
  }

  private static CommandSpec specOf(Command command) {
    CommandSpec spec = CommandSpec.wrapWithoutInspection(command);
    spec.usageMessage()
        .description(command.purpose())
        .abbreviateSynopsis(true)
        .sortOptions(false)
        .width(100)
        .longOptionsMaxWidth(32)
        .footerHeading("%nExamples:%n")
        .footer(
            command.examples().stream()
                .map(example -> "  tideway " + command.name() + example)
                .toArray(String[]::new));
    spec.addOption(
        OptionSpec.builder("-h", "--help").usageHelp(true).description("Show this help.").build());
    spec.addOption(
        OptionSpec.builder("--json")
            .description("Print one summary object on standard output.")
            .build());
    return spec;
  }
}

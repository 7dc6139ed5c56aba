package dev.tideway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import dev.tideway.core.Json;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.localstack.LocalStackException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;
import java.util.regex.Pattern;
import org.jline.nativ.CLibrary;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParseResult;

/**
 * The entry point: parses the command line, runs one command, and turns what comes of it into an
 * exit status.
 */
public final class Tideway {
  private static final int STANDARD_ERROR = 2;
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(9);
  private static final int MAX_PROBLEMS_SHOWN = 100;
  private static final String DEBUG_VARIABLE = "TIDEWAY_DEBUG";
  private static final Pattern HIGH_CONTROLS = Pattern.compile("[\\x7f-\\x9f]");

  private final Map<String, String> environment;
  private final PrintStream out;
  private final Console console;
  private final CountDownLatch stop = new CountDownLatch(1);

  public Tideway(Map<String, String> environment, PrintStream out, Console console) {
    this.environment = environment;
    this.out = out;
    this.console = console;
  }

  public static void main(String[] args) {
    if (System.getenv(DEBUG_VARIABLE) == null) {
      LogManager.getLogManager().reset();
    } else {
      System.setProperty("org.slf4j.simpleLogger.log.dev.tideway", "debug");
    }
    Tideway tideway =
        new Tideway(
            System.getenv(),
            new PrintStream(System.out, true, UTF_8),
            new Console(System.err, () -> CLibrary.isatty(STANDARD_ERROR) == 1));
    // What a user's plug-in prints must not mix with the JSON.
    System.setOut(System.err);
    CompletableFuture<Integer> status = new CompletableFuture<>();
    // On a signal the command gets time to wind down, and its own status is the process's.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              tideway.stop();
              Runtime.getRuntime()
                  .halt(
                      status
                          .completeOnTimeout(
                              ExitStatus.FAILED.code, TIME_TO_STOP.toSeconds(), TimeUnit.SECONDS)
                          .join());
            }));
    status.complete(tideway.run(args));
    System.exit(status.join());
  }

  /** Asks the running command to wind down. */
  public void stop() {
    stop.countDown();
  }

  public int run(String... args) {
    boolean json = Arrays.asList(args).contains("--json");
    Outcome outcome;
    try {
      CommandLine parser =
          Commands.parser(Arrays.asList(args)::contains).setOut(new PrintWriter(out, true, UTF_8));
      ParseResult parsed = parser.parseArgs(args);
      if (CommandLine.printHelpIfRequested(parsed)) {
        return ExitStatus.CLEAN.code;
      }
      if (parsed.subcommand() == null) {
        parser.getUsageMessage().lines().forEach(console::say);
        return ExitStatus.REFUSED.code;
      }
      outcome = execute(parsed.subcommand());
    } catch (CommandLine.ParameterException e) {
      outcome =
          failure(ExitStatus.REFUSED, List.of(withoutValues(e) + ". See tideway --help."), null);
    } catch (PreflightException e) {
      outcome = failure(ExitStatus.REFUSED, e.problems(), e);
    } catch (LocalStackException e) {
      outcome = failure(ExitStatus.FAILED, List.of(String.valueOf(e.getMessage())), e);
    } catch (RuntimeException | OutOfMemoryError e) {
      outcome = failure(ExitStatus.FAILED, List.of(TidewayException.describe(e)), e);
    }
    out.print(json ? harmless(Json.write(outcome.summary())) + "\n" : outcome.text());
    out.flush();
    return outcome.status().code;
  }

  /** The parser quotes the arguments that it has not understood, and one may be a password. */
  private static String withoutValues(CommandLine.ParameterException failure) {
    return String.valueOf(failure.getMessage()).replaceFirst("(?s)(=|', ').*", "'");
  }

  /** JSON leaves these control characters as they are, and some terminals obey them. */
  private static String harmless(String json) {
    return HIGH_CONTROLS
        .matcher(json)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }

  private Outcome execute(ParseResult parsed) {
    var command = (Commands.Command) parsed.commandSpec().userObject();
    Settings settings = SettingsOptions.read(parsed, environment);
    settings.notice().ifPresent(console::say);
    SourceSettings.configureTls(settings);
    return command.action().apply(new Invocation(settings, environment, console, stop));
  }

  private Outcome failure(ExitStatus status, List<String> problems, @Nullable Throwable cause) {
    problems.stream()
        .limit(MAX_PROBLEMS_SHOWN)
        .forEach(problem -> console.say("tideway: " + problem));
    if (problems.size() > MAX_PROBLEMS_SHOWN) {
      console.say(
          "tideway: and " + (problems.size() - MAX_PROBLEMS_SHOWN) + " more, which --json lists.");
    }
    if (cause != null && environment.containsKey(DEBUG_VARIABLE)) {
      Throwables.getStackTraceAsString(cause).lines().forEach(console::say);
    }
    return new Outcome(status, Map.of("problems", problems));
  }
}

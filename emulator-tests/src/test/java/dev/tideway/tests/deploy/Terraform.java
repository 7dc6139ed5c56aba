package dev.tideway.tests.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.TidewayException;
import dev.tideway.tests.kit.Servers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Terraform, tflint and the real Google provider, on a scratch copy of terraform/. */
final class Terraform {
  static final Path ROOT = Path.of(System.getProperty("tideway.root"));

  private static final Supplier<Terraform> SHARED = Suppliers.memoize(Terraform::new);

  private final Path tools =
      Servers.STACK.install(
          "terraform=1.11.2", "terraform-provider-google=7.33.0", "tflint=0.62.1");
  private final Path home = Servers.STACK.directory().resolve("checkout");
  final Path folder = home.resolve("terraform");

  /** A copy, because the lock file that a local provider leaves would not suit a user. */
  private Terraform() {
    try (Stream<Path> files = Files.walk(ROOT.resolve("terraform"))) {
      for (Path file : files.filter(Terraform::isSource).toList()) {
        Path copy = home.resolve(ROOT.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
      for (String sibling : List.of("functions", "workflows")) {
        Files.createSymbolicLink(home.resolve(sibling), ROOT.resolve(sibling));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    init(".");
  }

  private static boolean isSource(Path file) {
    return Files.isRegularFile(file)
        && !ROOT.relativize(file).toString().matches(".*(/\\.terraform|\\.tfstate|\\.tfvars).*");
  }

  static Terraform shared() {
    return SHARED.get();
  }

  void init(String module) {
    run("terraform", "-chdir=" + module, "init", "-plugin-dir=" + tools.resolve("plugins"));
  }

  /** Runs a file of tests/, which must have no way to reach Google. */
  String test(String file, String... options) {
    assertThat(folder.resolve("tests").resolve(file))
        .content(UTF_8)
        .contains("mock_provider \"google\"");
    List<String> words = new ArrayList<>(List.of("test", "-no-color", "-filter=tests/" + file));
    words.addAll(List.of(options));
    return run("terraform", words.toArray(String[]::new));
  }

  /** Requires success. The program sees no credentials, and no gcloud. */
  @CanIgnoreReturnValue
  String run(String program, String... arguments) {
    Path bin = tools.resolve("bin");
    ProcessBuilder builder = new ProcessBuilder(bin.resolve(program).toString());
    builder.command().addAll(List.of(arguments));
    builder.environment().clear();
    builder
        .environment()
        .putAll(Map.of("HOME", home.toString(), "PATH", bin.toString(), "CHECKPOINT_DISABLE", "1"));
    // Each run loads the provider's whole schema, and collecting garbage meanwhile is wasted.
    builder.environment().put("GOGC", "800");
    return run(builder.directory(folder.toFile()));
  }

  @CanIgnoreReturnValue
  static String run(ProcessBuilder builder) {
    try {
      Path log = Files.createTempFile(Servers.STACK.directory(), "output", ".log");
      Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      try {
        assertThat(process.waitFor(4, TimeUnit.MINUTES)).as("%s ends", builder.command()).isTrue();
      } finally {
        process.destroyForcibly();
      }
      String output = Files.readString(log);
      assertThat(process.exitValue()).as("%s%n%.20000s", builder.command(), output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw TidewayException.interrupted(e);
    }
  }
}

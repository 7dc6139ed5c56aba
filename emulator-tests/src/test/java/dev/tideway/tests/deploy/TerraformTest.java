package dev.tideway.tests.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Terraform's own checks. Nothing here plans or applies with an unmocked provider. */
@Order(2)
class TerraformTest {
  private final Terraform terraform = Terraform.shared();

  private static List<String> namesIn(String folder) throws IOException {
    try (Stream<Path> files = Files.list(Terraform.ROOT.resolve("terraform").resolve(folder))) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  static Stream<String> modules() throws IOException {
    return Stream.concat(Stream.of("."), namesIn("examples").stream().map("examples/"::concat));
  }

  /** {@link Deployed} runs the one that is left out. */
  static Stream<String> testFiles() throws IOException {
    return namesIn("tests").stream()
        .filter(name -> name.endsWith(".tftest.hcl") && !name.equals(Deployed.TEST_FILE));
  }

  @Test
  void isFormatted() {
    assertThat(terraform.run("terraform", "fmt", "-check", "-recursive")).isEmpty();
  }

  @Test
  void passesTflint() {
    String config = "--config=" + terraform.folder.resolve(".tflint.hcl");
    assertThat(terraform.run("tflint", "--recursive", "--no-color", config)).isBlank();
  }

  @ParameterizedTest
  @MethodSource("modules")
  void fitsTheProvidersSchema(String module) {
    terraform.init(module);
    assertThat(terraform.run("terraform", "-chdir=" + module, "validate", "-no-color"))
        .contains("The configuration is valid.");
  }

  @ParameterizedTest
  @MethodSource("testFiles")
  void passesItsOwnTests(String file) {
    assertThat(terraform.test(file)).containsPattern("Success! [1-9]\\d* passed, 0 failed");
  }

  @ParameterizedTest
  @CsvSource({
    "CREATE CHANGE STREAM everything, false",
    "CREATE CHANGE STREAM `Everything` FOR ALL, false",
    "CREATE CHANGE STREAM everything_else FOR ALL, true",
    "CREATE TABLE everything, true"
  })
  void createsTheChangeStreamOnlyWhenItIsMissing(String schema, boolean creates, @TempDir Path bin)
      throws IOException {
    Path gcloud =
        Files.writeString(
            bin.resolve("gcloud"),
            "#!/bin/sh\nif [ $4 = describe ]; then echo \"$SCHEMA\"; else echo \"$@\"; fi\n");
    assertThat(gcloud.toFile().setExecutable(true)).isTrue();
    Path script = terraform.folder.resolve("modules/replicate/create-change-stream.sh");
    ProcessBuilder shell = new ProcessBuilder("sh", script.toString());
    shell.environment().put("PATH", bin + ":" + System.getenv("PATH"));
    shell.environment().putAll(Map.of("PROJECT", "p", "INSTANCE", "i", "DATABASE", "d"));
    shell.environment().putAll(Map.of("STREAM", "everything", "DDL", "ddl", "SCHEMA", schema));

    assertThat(Terraform.run(shell).strip())
        .isEqualTo(
            creates ? "spanner databases ddl update d --project=p --instance=i --ddl=ddl" : "");
  }
}

package dev.tideway.tests;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.tideway");

  private static final ImmutableList<String> MODULES =
      ImmutableList.of(
          "core",
          "spanner",
          "sources",
          "copy",
          "replicate",
          "verify",
          "gcp",
          "localstack",
          "functions",
          "cli");

  private static String[] packages(Collection<String> modules) {
    return modules.stream().map(module -> "dev.tideway." + module + "..").toArray(String[]::new);
  }

  @ParameterizedTest
  @CsvSource({
    "core, ''",
    "spanner, core",
    "sources, core spanner",
    "copy, core spanner",
    "replicate, core spanner",
    "verify, core spanner copy replicate",
    "gcp, core copy replicate",
    "localstack, ''",
    "functions, core spanner copy replicate verify gcp",
    "cli, core spanner copy replicate verify gcp localstack functions"
  })
  void aModuleUsesOnlyThese(String module, String allowed) {
    List<String> forbidden =
        MODULES.stream()
            .filter(other ->
                !other.equals(module) && !Splitter.on(' ').splitToList(allowed).contains(other))
            .toList();

    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of(module)))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages(forbidden))
        .check(PRODUCT);
  }

  @Test
  void theJobsKnowNoTransportAndNoDatabase() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("core", "spanner", "copy", "replicate", "verify")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.sql..",
            "com.google.pubsub..",
            "com.google.cloud.pubsub..",
            "com.google.cloud.tasks..",
            "com.google.cloud.storage..",
            "com.google.cloud.functions..")
        .check(PRODUCT);
  }

  @Test
  void whatDatabasesShareKnowsNoneOfThem() {
    noClasses()
        .that()
        .resideInAPackage("dev.tideway.sources.jdbc")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "..mysql..", "..postgresql..", "..oracle..", "..sqlserver..", "..generic..")
        .check(PRODUCT);
  }
}

package dev.tideway.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;

/** Builds a user's JAR, which holds one class and none of the interfaces. */
public final class PluginJar {
  private static final String HEADER =
      "import com.google.cloud.teleport.v2.spanner.utils.*; import com.google.cloud.teleport.v2.spanner.exceptions.*; import java.util.*;\n";

  /** The interface as Google's SDK had it at first, and with nothing that must be implemented. */
  private static final String OLD_INTERFACE =
      "package com.google.cloud.teleport.v2.spanner.utils; public interface ISpannerMigrationTransformer {}";

  private PluginJar() {}

  /** Gives the scenario a transformer with these members. */
  public static void transformer(Scenario scenario, String members) throws IOException {
    scenario.settings.put("transformationClassName", "Transformer");
    scenario.settings.put(
        "transformationJarPath",
        build(scenario, "Transformer", "ISpannerMigrationTransformer", members));
  }

  public static String build(Scenario scenario, String name, String implemented, String members)
      throws IOException {
    Path source =
        scenario.write(
            name + ".java",
            HEADER
                + "public class %s implements %s { String parameters; public void init(String given) { parameters = given; } %s }"
                    .formatted(name, implemented, members));
    Path sdk = scenario.write("ISpannerMigrationTransformer.java", OLD_INTERFACE);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, errors, errors, "-proc:none", source.toString(), sdk.toString()))
        .as("%s", errors)
        .isZero();
    Path jar = scenario.folder.resolve(name + ".jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry(name + ".class"));
      Files.copy(scenario.folder.resolve(name + ".class"), out);
    }
    return jar.toString();
  }
}

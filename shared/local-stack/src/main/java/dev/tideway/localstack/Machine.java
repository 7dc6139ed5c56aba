package dev.tideway.localstack;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.tideway.localstack.internal.Unchecked;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Finds the user's programs and folders through the environment. */
record Machine(Map<String, String> environment) {

  Optional<Path> find(String program) {
    return Splitter.on(File.pathSeparatorChar)
        .omitEmptyStrings()
        .splitToStream(environment.getOrDefault("PATH", ""))
        .map(folder -> Path.of(folder, program))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** The root of the gcloud SDK. Running gcloud to ask would cost a second and call Google. */
  Optional<Path> cloudSdk() {
    return find("gcloud")
        .map(gcloud -> Unchecked.get("resolve " + gcloud, gcloud::toRealPath))
        .map(Path::getParent)
        .map(Path::getParent);
  }

  Path cacheFolder() {
    String configured = environment.get("XDG_CACHE_HOME");
    String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
    Path caches = Strings.isNullOrEmpty(configured) ? Path.of(home, ".cache") : Path.of(configured);
    return caches.resolve("tideway").toAbsolutePath();
  }

  LocalStackException missingSdkComponent(String title, String component) {
    String remedy =
        cloudSdk().isPresent()
            ? "Run"
            : "Put the Google Cloud CLI (https://cloud.google.com/sdk/docs/install) on PATH, then run";
    return new LocalStackException(
        "%s is not installed. %s: gcloud components install %s"
            .formatted(title, remedy, component));
  }
}

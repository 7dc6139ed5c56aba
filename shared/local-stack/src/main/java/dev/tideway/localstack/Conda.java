package dev.tideway.localstack;

import java.nio.file.Path;
import java.util.function.Consumer;

/** Installs programs from conda-forge. */
record Conda(Supervisor supervisor, Consumer<String> notices) {
  /** Fills {@code env} under the folder. */
  void install(String title, Path folder, String... packages) {
    Path micromamba =
        supervisor
            .machine()
            .find("micromamba")
            .orElseThrow(() ->
                new LocalStackException(
                    "Neither "
                        + title
                        + " nor micromamba, which can install it, is on PATH."
                        + " Run: \"${SHELL}\" <(curl -L https://micro.mamba.pm/install.sh)"));
    notices.accept("Installing " + title + " into " + folder + ", once");
    Path downloads = folder.resolve("downloads");
    supervisor.run(
        Command.of("micromamba", micromamba, "create", "--yes", "--quiet")
            .with("--root-prefix", downloads, "--prefix", folder.resolve("env"))
            .with("--override-channels", "--channel", "conda-forge")
            .with((Object[]) packages)
            // It must not still be writing when the next run clears the folder.
            .stoppedBy(Command.Signal.KILL));
    Folders.delete(downloads);
  }
}

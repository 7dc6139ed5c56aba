package dev.tideway.core.store;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.settings.Vault;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/**
 * Users' JARs, trust stores and the like, in a private folder of this machine until it is closed.
 */
public final class StagedFiles implements AutoCloseable {
  /**
   * Where the templates put extra files. A function cannot write there, so references are
   * redirected.
   */
  private static final String EXTRA_FILES = "/extra_files/";

  private final FileStore files;
  private final Vault vault;
  private final List<String> extraFiles;
  private @Nullable Path folder;
  private @Nullable Path extraFolder;

  public StagedFiles(Settings settings, FileStore files, Vault vault) {
    this.files = files;
    this.vault = vault;
    this.extraFiles = settings.find(SourceSettings.EXTRA_FILES).orElse(List.of());
  }

  /** The text, with references to /extra_files pointing at the staged files. */
  public synchronized String redirect(String text) {
    if (extraFiles.isEmpty()) {
      return text;
    }
    if (extraFolder == null) {
      extraFolder = stageExtraFiles();
    }
    return text.replace(EXTRA_FILES, extraFolder + "/");
  }

  private Path stageExtraFiles() {
    Path target = newFolder();
    for (String source : extraFiles) {
      boolean secret = Vault.isSecretName(source);
      Path file = target.resolve(secret ? Vault.idOf(source) : FileStore.nameOf(source));
      if (Files.exists(file)) {
        throw new PreflightException(
            "extraFilesToStage must name files, no two with the same name. Check " + source + ".");
      }
      if (secret) {
        new LocalFileStore().write(file.toString(), vault.read(source));
      } else {
        files.download(source, file);
      }
    }
    return target;
  }

  public synchronized ClassLoader classLoader(List<String> jars, ClassLoader parent) {
    Path target = newFolder();
    URL[] urls = new URL[jars.size()];
    for (int i = 0; i < urls.length; i++) {
      Path copy = target.resolve(i + ".jar");
      files.download(jars.get(i), copy);
      try (JarFile readable = new JarFile(copy.toFile())) {
        urls[i] = Path.of(readable.getName()).toUri().toURL();
      } catch (IOException e) {
        throw new PreflightException(jars.get(i) + " is not a JAR file. Check the path.");
      }
    }
    return new URLClassLoader(urls, parent);
  }

  private Path newFolder() {
    try {
      if (folder == null) {
        folder = Files.createTempDirectory("tideway-");
      }
      return Files.createTempDirectory(folder, "");
    } catch (IOException e) {
      throw new TidewayException("Cannot make a temporary folder: " + e.getMessage(), e);
    }
  }

  @Override
  public synchronized void close() {
    if (folder != null) {
      try {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        folder = null;
      } catch (IOException e) {
        throw new TidewayException("Cannot remove " + folder + ": " + e.getMessage(), e);
      }
    }
  }
}

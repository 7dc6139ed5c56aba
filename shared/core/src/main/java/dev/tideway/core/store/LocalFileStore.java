package dev.tideway.core.store;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.TidewayException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Files on this machine. Those it writes hold row data, so only their owner can read them. */
public final class LocalFileStore implements FileStore {
  private static final String STAGED = ".temp";

  @Override
  public Optional<byte[]> read(String path, int maxBytes) {
    try (InputStream in = Files.newInputStream(Path.of(path))) {
      byte[] content = in.readNBytes(maxBytes);
      if (in.read() >= 0) {
        throw new FileStore.TooLargeException(path, maxBytes);
      }
      return Optional.of(content);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", path, e);
    }
  }

  @Override
  public void download(String path, Path target) {
    try {
      if (Files.size(Path.of(path)) > MAX_DOWNLOAD_BYTES) {
        throw new FileStore.TooLargeException(path, MAX_DOWNLOAD_BYTES);
      }
      Files.copy(Path.of(path), target);
    } catch (NoSuchFileException e) {
      throw FileStore.missing(path);
    } catch (IOException e) {
      throw failure("read", path, e);
    }
  }

  @Override
  public void write(String path, byte[] content) {
    Path target = Path.of(path).toAbsolutePath();
    try {
      Path directory = requireNonNull(target.getParent());
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      Path staged = Files.createTempFile(directory, ".", STAGED);
      try {
        Files.write(staged, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(staged);
      }
      // The new name survives a power cut only once its directory is synced.
      try (FileChannel channel = FileChannel.open(directory)) {
        channel.force(true);
      }
    } catch (FileAlreadyExistsException e) {
      throw new TidewayException(
          "Cannot write %s, as %s is no folder. Move that away, or give another path."
              .formatted(path, e.getFile()),
          e);
    } catch (IOException e) {
      throw failure("write", path, e);
    }
  }

  @Override
  public void delete(String path) {
    try {
      Files.deleteIfExists(Path.of(path));
    } catch (IOException e) {
      throw failure("delete", path, e);
    }
  }

  @Override
  public List<String> list(String directory, String namePrefix) {
    List<String> found = new ArrayList<>();
    try (Stream<Path> entries = Files.list(Path.of(directory))) {
      for (Path entry : entries.sorted().toList()) {
        String name = entry.getFileName().toString();
        if (name.startsWith(namePrefix) && !name.endsWith(STAGED)) {
          found.addAll(
              Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)
                  ? list(entry.toString(), "")
                  : List.of(entry.toString()));
        }
      }
      return List.copyOf(found);
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw failure("list", directory, e);
    }
  }

  private static TidewayException failure(String action, String path, IOException cause) {
    return new TidewayException(
        "Cannot %s %s (%s: %s). Check the path, its permissions and the free space."
            .formatted(action, path, cause.getClass().getSimpleName(), cause.getMessage()),
        cause);
  }
}

package dev.tideway.core.store;

import com.google.common.base.CharMatcher;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Whole files, by a path that is {@code gs://} or local. */
public interface FileStore {
  /** A function's disk is part of its memory. */
  int MAX_DOWNLOAD_BYTES = 512 << 20;

  /** A file above the limit for its kind. */
  final class TooLargeException extends TidewayException {
    private static final long serialVersionUID = 1;

    public TooLargeException(String path, int maxBytes) {
      super(path + " is larger than the limit of " + maxBytes + " bytes.");
    }
  }

  /** Empty when there is no such file. A file above {@code maxBytes} is an error. */
  Optional<byte[]> read(String path, int maxBytes);

  /** For a file that a setting names. */
  default byte[] require(String path, int maxBytes) {
    return read(path, maxBytes).orElseThrow(() -> missing(path));
  }

  /** Copies a file to this machine. One above {@link #MAX_DOWNLOAD_BYTES} is an error. */
  void download(String path, Path target);

  /** Replaces the file at once, and durably. */
  void write(String path, byte[] content);

  /** A missing file is no error. */
  void delete(String path);

  /** The paths of the files at any depth whose paths within the directory start with a prefix. */
  List<String> list(String directory, String namePrefix);

  static boolean isBucketPath(String path) {
    return path.startsWith("gs://");
  }

  static String join(String directory, String name) {
    return CharMatcher.is('/').trimTrailingFrom(directory) + "/" + name;
  }

  static PreflightException missing(String path) {
    return new PreflightException(path + " does not exist. Check the path.");
  }

  static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}

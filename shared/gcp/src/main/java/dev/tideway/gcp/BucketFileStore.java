package dev.tideway.gcp;

import com.google.cloud.NoCredentials;
import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.StorageException;
import com.google.cloud.storage.StorageOptions;
import com.google.cloud.storage.StorageRetryStrategy;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.store.FileStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Files in Cloud Storage. */
final class BucketFileStore implements FileStore {
  private static final Duration RETRY_TIME = Duration.ofSeconds(10);

  private final Storage storage;

  BucketFileStore(Map<String, String> environment) {
    // Every write here may be repeated, so all are retried, not only those with preconditions.
    StorageOptions.Builder options =
        StorageOptions.http()
            .setStorageRetryStrategy(StorageRetryStrategy.getUniformStorageRetryStrategy())
            .setRetrySettings(
                StorageOptions.getDefaultRetrySettings().toBuilder()
                    .setTotalTimeoutDuration(RETRY_TIME)
                    .build());
    String emulator = environment.getOrDefault("STORAGE_EMULATOR_HOST", "");
    if (!emulator.isEmpty()) {
      options
          .setHost(emulator.contains("://") ? emulator : "http://" + emulator)
          .setCredentials(NoCredentials.getInstance())
          .setProjectId("emulator");
    }
    storage = options.build().getService();
  }

  @Override
  public Optional<byte[]> read(String path, int maxBytes) {
    return call(
        "read",
        path,
        () -> find(path, maxBytes).map(blob -> storage.readAllBytes(blob.getBlobId())));
  }

  private Optional<Blob> find(String path, int maxBytes) {
    Blob blob = storage.get(idOf(path));
    if (blob != null && blob.getSize() > maxBytes) {
      throw new FileStore.TooLargeException(path, maxBytes);
    }
    return Optional.ofNullable(blob);
  }

  @Override
  public void write(String path, byte[] content) {
    call("write", path, () -> storage.create(BlobInfo.newBuilder(idOf(path)).build(), content));
  }

  @Override
  public void download(String path, Path target) {
    call(
        "read",
        path,
        () -> {
          Blob blob = find(path, MAX_DOWNLOAD_BYTES).orElseThrow(() -> FileStore.missing(path));
          blob.downloadTo(target);
          return blob;
        });
  }

  @Override
  public void delete(String path) {
    call("delete", path, () -> storage.delete(idOf(path)));
  }

  @Override
  public List<String> list(String directory, String namePrefix) {
    BlobId prefix = idOf(FileStore.join(directory, namePrefix));
    return call(
        "list",
        directory,
        () ->
            storage
                .list(prefix.getBucket(), Storage.BlobListOption.prefix(prefix.getName()))
                .streamAll()
                .map(Blob::getBlobId)
                .map(BlobId::toGsUtilUri)
                // The console makes an empty object for a folder.
                .filter(path -> !path.endsWith("/"))
                .toList());
  }

  private static BlobId idOf(String path) {
    List<String> parts = Splitter.on('/').limit(2).splitToList(path.substring("gs://".length()));
    return BlobId.of(parts.getFirst(), Iterables.get(parts, 1, ""));
  }

  @CanIgnoreReturnValue
  private static <T> T call(String action, String path, Supplier<T> request) {
    try {
      return request.get();
    } catch (StorageException e) {
      String message =
          "Cannot %s %s (%s). Check that the bucket exists, and that this account may use it."
              .formatted(
                  action,
                  path,
                  CharMatcher.whitespace()
                      .trimAndCollapseFrom(
                          Ascii.truncate(
                              String.valueOf(Throwables.getRootCause(e).getMessage()), 300, "..."),
                          ' '));
      throw e.isRetryable() || e.getCode() == 0
          ? new OutageException(message, e)
          : new TidewayException(message, e);
    }
  }
}

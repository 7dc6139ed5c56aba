package dev.tideway.gcp;

import com.google.common.base.Suppliers;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.LocalFileStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Files by any path: {@code gs://} or local. The Cloud Storage client is loaded only if a path
 * needs it.
 */
public final class AnyFileStore implements FileStore {
  private final FileStore local = new LocalFileStore();
  private final Supplier<FileStore> buckets;

  public AnyFileStore(Map<String, String> environment) {
    buckets = Suppliers.memoize(() -> new BucketFileStore(environment));
  }

  private FileStore storeOf(String path) {
    return FileStore.isBucketPath(path) ? buckets.get() : local;
  }

  @Override
  public Optional<byte[]> read(String path, int maxBytes) {
    return storeOf(path).read(path, maxBytes);
  }

  @Override
  public void write(String path, byte[] content) {
    storeOf(path).write(path, content);
  }

  @Override
  public void download(String path, Path target) {
    storeOf(path).download(path, target);
  }

  @Override
  public void delete(String path) {
    storeOf(path).delete(path);
  }

  @Override
  public List<String> list(String directory, String namePrefix) {
    return storeOf(directory).list(directory, namePrefix);
  }
}

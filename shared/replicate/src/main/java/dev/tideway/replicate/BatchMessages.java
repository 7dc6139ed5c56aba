package dev.tideway.replicate;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.tideway.core.Names;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.FileStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Batches as messages: a version, a header, and the compressed changes. Changes too large for an
 * ordering key's throughput go to a file, which the message names.
 */
public final class BatchMessages {
  private static final int VERSION = 1;
  private static final int MAX_INLINE_BYTES = 200_000;
  private static final Pattern FILE_NAME = Pattern.compile("[0-9a-f]{16}");

  private final FileStore files;
  private final String directory;

  /** A message that is no batch, or one of a later version. */
  public static final class UnreadableException extends TidewayException {
    private static final long serialVersionUID = 1;

    UnreadableException(String reason, @Nullable Throwable cause) {
      super("Cannot read a batch: " + reason, cause);
    }
  }

  public BatchMessages(FileStore files, Settings settings) {
    this.files = files;
    this.directory = FileStore.join(settings.replicateDeadLetterDirectory(), "tmp_batches");
  }

  public byte[] encode(Batch batch) {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(message);
    try {
      out.writeUInt32NoTag(VERSION);
      out.writeInt64NoTag(batch.epoch());
      out.writeStringNoTag(batch.shard());
      for (Instant time : List.of(batch.after(), batch.through(), batch.cutAt())) {
        ChangeEncoding.writeTime(out, time);
      }
      byte[] changes = ChangeEncoding.encode(batch.changes());
      String file = changes.length > MAX_INLINE_BYTES ? Names.random() : "";
      out.writeStringNoTag(file);
      if (file.isEmpty()) {
        out.writeByteArrayNoTag(changes);
      } else {
        files.write(FileStore.join(directory, file), changes);
      }
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return message.toByteArray();
  }

  /**
   * Hands the message's batch to a writer, and once that has returned, removes the batch's file.
   */
  public void deliver(byte[] message, Consumer<Batch> writer) {
    Batch batch;
    String file;
    try {
      CodedInputStream in = CodedInputStream.newInstance(message);
      int version = in.readUInt32();
      if (version != VERSION) {
        throw new UnreadableException(
            "its format is version "
                + version
                + ", and this Tideway reads "
                + VERSION
                + ". Upgrade the writer.",
            null);
      }
      Batch header =
          new Batch(
              in.readInt64(),
              in.readString(),
              ChangeEncoding.readTime(in),
              ChangeEncoding.readTime(in),
              ChangeEncoding.readTime(in),
              List.of());
      file = in.readString();
      checkArgument(file.isEmpty() || FILE_NAME.matcher(file).matches());
      Optional<byte[]> changes =
          file.isEmpty()
              ? Optional.of(in.readByteArray())
              : files.read(FileStore.join(directory, file), ChangeEncoding.MAX_BYTES);
      // Its file is gone once it was applied. Should it have gone otherwise, the writer sees a gap.
      batch =
          changes.isEmpty()
              ? header.withoutChanges()
              : new Batch(
                  header.epoch(),
                  header.shard(),
                  header.after(),
                  header.through(),
                  header.cutAt(),
                  ChangeEncoding.decode(changes.get()));
    } catch (IOException
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | DateTimeException
        | ArithmeticException e) {
      throw new UnreadableException("it is damaged.", e);
    }
    writer.accept(batch);
    if (!file.isEmpty()) {
      files.delete(FileStore.join(directory, file));
    }
  }
}

package dev.tideway.replicate;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.tideway.core.Names;
import dev.tideway.core.NewerFormatException;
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
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Batches as messages: a version, a header, and the compressed changes. Changes too large for an
 * ordering key's throughput go to a file, which the message names.
 */
public final class BatchMessages {
  private static final int VERSION = 1;
  private static final int MAX_INLINE_BYTES = 200_000;

  /**
   * More goes to a file however well it compresses, so that a message alone can take little memory.
   */
  private static final int MAX_INLINE_INFLATED_BYTES = 2 << 20;

  private static final int MAX_HEADER_BYTES = 4096;

  /** A transaction is at most 100 MiB; its values grow in text. */
  private static final int MAX_FILE_INFLATED_BYTES = 1 << 30;

  private final FileStore files;
  private final String directory;
  private final int maxInlineBytes;
  private final long memory;

  private record Header(Batch batch, String file) {}

  /** A message that is no batch, or more than this process can hold. */
  public static final class UnreadableException extends TidewayException {
    private static final long serialVersionUID = 1;

    UnreadableException(String reason, @Nullable Throwable cause) {
      super("Cannot read a batch: " + reason, cause);
    }
  }

  public BatchMessages(FileStore files, Settings settings) {
    this(files, settings, MAX_INLINE_BYTES, Runtime.getRuntime().maxMemory() / 2);
  }

  /** {@code memory} is how much one batch may take. */
  BatchMessages(FileStore files, Settings settings, int maxInlineBytes, long memory) {
    this.maxInlineBytes = maxInlineBytes;
    this.memory = memory;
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
      ChangeEncoding.Encoded changes = ChangeEncoding.encode(batch.changes());
      boolean fits =
          changes.bytes.length <= maxInlineBytes
              && changes.inflatedSize <= MAX_INLINE_INFLATED_BYTES;
      String file = fits ? "" : Names.random();
      out.writeStringNoTag(file);
      if (file.isEmpty()) {
        out.writeByteArrayNoTag(changes.bytes);
      } else {
        files.write(FileStore.join(directory, file), changes.bytes);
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
    deliver(message, writer, (batch, refusal) -> {});
  }

  /**
   * The same. {@code tooLarge} hears of a batch, without its changes, that this process cannot
   * hold.
   */
  public void deliver(
      byte[] message, Consumer<Batch> writer, BiConsumer<Batch, RuntimeException> tooLarge) {
    CodedInputStream in = CodedInputStream.newInstance(message);
    Header header;
    Batch batch;
    try {
      int version = in.readUInt32();
      NewerFormatException.refuse("This batch", version, VERSION);
      checkArgument(version == VERSION && message.length <= MAX_HEADER_BYTES + MAX_INLINE_BYTES);
      header = readHeader(in);
      batch = readBatch(in, header, tooLarge);
      checkArgument(in.isAtEnd() && batch.isWellFormed());
    } catch (IOException
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | DateTimeException
        | ArithmeticException e) {
      throw new UnreadableException("it is damaged, or beyond the limits of a batch.", e);
    }
    writer.accept(batch);
    if (!header.file().isEmpty()) {
      files.delete(FileStore.join(directory, header.file()));
    }
  }

  private static Header readHeader(CodedInputStream in) throws IOException {
    Batch batch =
        new Batch(
            in.readInt64(),
            in.readString(),
            ChangeEncoding.readTime(in),
            ChangeEncoding.readTime(in),
            ChangeEncoding.readTime(in),
            List.of());
    String file = in.readString();
    // A name of this form cannot lead out of the folder.
    checkArgument(
        in.getTotalBytesRead() <= MAX_HEADER_BYTES && (file.isEmpty() || Names.isRandom(file)));
    return new Header(batch, file);
  }

  private Batch readBatch(
      CodedInputStream in, Header header, BiConsumer<Batch, RuntimeException> tooLarge)
      throws IOException {
    try {
      // Its file is gone once it was applied. Should it have gone otherwise, the writer sees a gap.
      return readChanges(in, header.file())
          .map(header.batch()::with)
          .orElseGet(header.batch()::withoutChanges);
    } catch (ChangeDecoder.TooLargeException e) {
      var refusal =
          new UnreadableException(
              "its changes need more than the "
                  + (memory >> 20)
                  + " MB that this writer has for a batch. Give the writer more memory.",
              e);
      tooLarge.accept(header.batch(), refusal);
      throw refusal;
    }
  }

  /** Empty when their file has gone. */
  private Optional<List<Change>> readChanges(CodedInputStream in, String file) throws IOException {
    if (file.isEmpty()) {
      return Optional.of(
          ChangeDecoder.decode(in.readByteArray(), MAX_INLINE_INFLATED_BYTES, memory));
    }
    Optional<byte[]> stored =
        files.read(
            FileStore.join(directory, file), (int) Math.min(MAX_FILE_INFLATED_BYTES, memory / 2));
    return stored.isEmpty()
        ? Optional.empty()
        : Optional.of(ChangeDecoder.decode(stored.get(), MAX_FILE_INFLATED_BYTES, memory));
  }
}

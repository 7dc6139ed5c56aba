package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.primitives.Bytes;
import com.google.protobuf.CodedOutputStream;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever a message holds, the writer gets a true batch or none, and only the batches' folder is
 * touched.
 */
class MalformedBatchTest {
  private static final String FILE = "0123456789abcdef";
  private static final Instant TIME = Instant.parse("2031-04-09T00:00:00Z");
  private static final long MEMORY = 8 << 20;

  @TempDir Path folder;

  private final List<Batch> received = new ArrayList<>();

  private interface Content {
    void writeTo(CodedOutputStream out) throws IOException;
  }

  private BatchMessages messages(long memory) {
    return new BatchMessages(
        new LocalFileStore(),
        Settings.parse(Map.of("deadLetterQueueDirectory", folder.toString())),
        200_000,
        memory);
  }

  private static byte[] bytes(Content content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    content.writeTo(out);
    out.flush();
    return bytes.toByteArray();
  }

  private static byte[] message(String shard, String file, byte[] changes) throws IOException {
    return bytes(out -> {
      out.writeUInt32NoTag(1);
      out.writeInt64NoTag(1);
      out.writeStringNoTag(shard);
      for (Instant time : List.of(TIME.minusSeconds(1), TIME, TIME)) {
        ChangeEncoding.writeTime(out, time);
      }
      out.writeStringNoTag(file);
      if (file.isEmpty()) {
        out.writeByteArrayNoTag(changes);
      }
    });
  }

  private static Batch batch(Instant after, String value, Instant... commits) {
    return new Batch(
        1,
        "",
        after,
        TIME,
        TIME,
        Stream.of(commits)
            .map(at ->
                Change.of(
                    new Origin(at, "txn", "0", 1, ""),
                    "t",
                    Operation.INSERT,
                    new Row(List.of("id"), List.of(value)),
                    Row.EMPTY,
                    null))
            .toList());
  }

  /**
   * One change up to its first value, unless the claim is of changes or of names, and then 40 MB of
   * zeros.
   */
  private static byte[] bomb(String claim) throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (var out = new DeflaterOutputStream(compressed)) {
      out.write(
          bytes(start -> {
            start.writeUInt32NoTag(claim.equals("changes") ? Integer.MAX_VALUE : 1);
            // An empty origin, and the first shape, with an empty name.
            start.writeRawBytes(new byte[] {1, 0, 0, 0, 0, 0, 0, 0, 0});
            start.writeUInt32NoTag(claim.equals("names") ? Integer.MAX_VALUE : 1);
            // One key column and no others, and an insert.
            start.writeRawBytes(new byte[5]);
            start.writeUInt32NoTag(
                claim.equals("items") ? ChangeEncoding.LIST : ChangeEncoding.TEXT);
            start.writeUInt32NoTag(40 << 20);
          }));
      for (int megabyte = 0; megabyte < 40; megabyte++) {
        out.write(new byte[1 << 20]);
      }
    }
    return compressed.toByteArray();
  }

  private void assertRefused(byte[] message) {
    assertThatThrownBy(() -> messages(MEMORY).deliver(message, received::add))
        .isInstanceOf(BatchMessages.UnreadableException.class);
    assertThat(received).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"changes", "names", "items", "text"})
  void aBombIsRefusedInLittleMemory(String claim) throws IOException {
    byte[] bomb = bomb(claim);
    Path file = folder.resolve("tmp_batches/" + FILE);
    new LocalFileStore().write(file.toString(), bomb);
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    assertRefused(new byte[0]);
    long before = threads.getCurrentThreadAllocatedBytes();

    assertRefused(message("", "", bomb));
    assertRefused(message("", FILE, bomb));

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MEMORY);
    assertThat(file).exists();
  }

  @Test
  void aBatchThatOutgrowsTheWriterWaitsInTheBucketForALargerOne() {
    Batch batch =
        batch(
            TIME.minusSeconds(1),
            "x".repeat(1 << 20),
            Collections.nCopies(9, TIME).toArray(Instant[]::new));
    byte[] message = messages(MEMORY).encode(batch);

    List<Batch> reported = new ArrayList<>();
    assertThatThrownBy(() ->
            messages(MEMORY)
                .deliver(message, received::add, (header, refusal) -> reported.add(header)))
        .hasMessageContaining("more than the 8 MB")
        .hasMessageContaining("Give the writer more memory");
    assertThat(reported)
        .extracting(Batch::shard, Batch::through)
        .containsExactly(tuple(batch.shard(), batch.through()));
    messages(2 * MEMORY).deliver(message, received::add);

    assertThat(received).containsExactly(batch);
  }

  @Test
  void noNameLeadsOutOfTheFolder() throws IOException {
    byte[] noChanges = ChangeEncoding.encode(List.of()).bytes;
    Path outside = Files.write(folder.resolve(FILE), noChanges);
    Files.createDirectory(folder.resolve("tmp_batches"));

    for (String name :
        List.of(
            "../" + FILE,
            outside.toString(),
            FILE + "/../../" + FILE,
            FILE + "\n",
            "gs://other/" + FILE,
            "..")) {
      assertRefused(message("", name, noChanges));
    }
    assertThat(outside).exists();
  }

  @Test
  void oversizedPartsAndTrailingBytesAreRefused() throws IOException {
    byte[] noChanges = ChangeEncoding.encode(List.of()).bytes;

    assertRefused(message("x".repeat(5000), "", noChanges));
    assertRefused(message("", "", Arrays.copyOf(noChanges, 300_000)));
    assertRefused(Bytes.concat(message("", "", noChanges), new byte[1]));
    messages(MEMORY).deliver(message("", "", noChanges), received::add);
    assertThat(received).containsExactly(batch(TIME.minusSeconds(1), ""));
  }

  @Test
  void changesOutOfOrderOrOutsideTheSpanAreRefused() {
    Instant after = TIME.minusSeconds(1);

    Stream.of(
            batch(after, "1", after),
            batch(after, "1", TIME.plusNanos(1)),
            batch(after, "1", TIME, TIME.minusNanos(1)),
            batch(TIME.plusNanos(1), "1"))
        .map(messages(MEMORY)::encode)
        .forEach(this::assertRefused);
  }

  @Test
  void damageToTheChangesNeverAltersThem() throws IOException {
    Batch batch = batch(TIME.minusSeconds(1), "value", TIME, TIME);
    byte[] changes = ChangeEncoding.encode(batch.changes()).bytes;
    BatchMessages messages = messages(MEMORY);

    for (int bit = 0; bit < changes.length * Byte.SIZE; bit++) {
      byte[] damaged = changes.clone();
      damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      byte[] message = message("", "", damaged);
      // A few bits are padding.
      assertThat(catchThrowable(() -> messages.deliver(message, received::add)))
          .satisfiesAnyOf(
              refusal -> assertThat(refusal).isNull(),
              refusal -> assertThat(refusal).isInstanceOf(BatchMessages.UnreadableException.class));
    }
    assertThat(received).allMatch(batch::equals);
  }
}

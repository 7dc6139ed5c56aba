package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.tideway.core.OutageException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchMessagesTest {
  private static final Instant TIME = Instant.parse("2031-04-09T22:15:00.123456789Z");

  @TempDir Path folder;

  private BatchMessages messages() {
    return new BatchMessages(
        new LocalFileStore(),
        Settings.parse(Map.of("deadLetterQueueDirectory", folder.toString())));
  }

  private static Batch batch(Object... values) {
    Row row =
        new Row(
            IntStream.range(0, values.length).mapToObj(i -> "c" + i).toList(),
            Arrays.asList(values));
    Change change =
        Change.of(
            new Origin(TIME, "txn", "00000001", 2, "tag"),
            "t",
            Operation.UPDATE,
            new Row(List.of("id"), List.of("1")),
            row,
            null);
    return new Batch(
        7,
        "eü",
        TIME.minusSeconds(1),
        TIME,
        TIME,
        List.of(
            change,
            new Change(
                change.origin(),
                "u",
                Operation.DELETE,
                change.keys(),
                Row.EMPTY,
                row,
                Set.of("c0"),
                Change.Fate.REJECT,
                "no shard")));
  }

  private Batch receive(byte[] message) {
    List<Batch> received = new ArrayList<>();
    messages().deliver(message, received::add);
    return Iterables.getOnlyElement(received);
  }

  @Test
  void carriesEveryKindOfValue() {
    Batch batch =
        batch(
            null,
            "",
            "it's\0😀",
            -0.0,
            Double.MIN_VALUE,
            true,
            false,
            Arrays.asList("a", null, 1.5));

    assertThat(receive(messages().encode(batch))).isEqualTo(batch);
  }

  @Test
  void aLargeBatchGoesThroughAFileThatOutlivesAFailedDelivery() {
    byte[] noise = new byte[1_000_000];
    new Random(1).nextBytes(noise);
    Batch batch = batch(Base64.getEncoder().encodeToString(noise));
    byte[] message = messages().encode(batch);

    assertThat(message).hasSizeLessThan(200);
    assertThatThrownBy(() ->
            messages()
                .deliver(
                    message,
                    _ -> {
                      throw new OutageException("down", null);
                    }))
        .hasMessage("down");
    assertThat(receive(message)).isEqualTo(batch);
    assertThat(folder.resolve("tmp_batches")).isEmptyDirectory();

    Batch again = receive(message);
    assertThat(WriterRule.judge(new Checkpoint(7, batch.through(), 0, 0), again))
        .isEqualTo(WriterRule.DUPLICATE);
    assertThat(WriterRule.judge(new Checkpoint(7, batch.after(), 0, 0), again))
        .isEqualTo(WriterRule.GAP);
  }

  @Test
  void refusesAMessageThatIsCutShortOrOfALaterVersion() {
    byte[] message = messages().encode(batch("value"));
    for (int length = 0; length < message.length; length++) {
      byte[] cut = Arrays.copyOf(message, length);
      assertThatThrownBy(() -> receive(cut)).isInstanceOf(BatchMessages.UnreadableException.class);
    }
    message[0] = 2;
    assertThatThrownBy(() -> receive(message))
        .hasMessage(
            "This batch has format version 2, and this Tideway reads up to 1. Upgrade Tideway.");
  }
}

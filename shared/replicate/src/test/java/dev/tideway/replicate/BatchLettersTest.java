package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchLettersTest {
  private static final Instant TIME = Instant.parse("2031-04-09T00:00:00Z");
  private static final Epoch EPOCH = new Epoch(1, "s", TIME, "", "", Set.of(), Map.of());
  private static final Batch BATCH = new Batch(1, "eu", TIME, TIME.plusSeconds(1), TIME, List.of());

  @TempDir Path folder;

  @CanIgnoreReturnValue
  private BatchLetters reject(boolean revocable, String... ids) {
    BatchLetters letters =
        new BatchLetters(
            Settings.parse(Map.of("deadLetterQueueDirectory", folder.toString())),
            new LocalFileStore(),
            EPOCH,
            BATCH,
            revocable);
    letters.store(
        TIME,
        Stream.of(ids)
            .map(id ->
                new Rejection(
                    Change.of(
                        new Origin(BATCH.through(), "txn", "0", 1, ""),
                        "t",
                        Operation.DELETE,
                        new Row(List.of("id"), List.of(id)),
                        Row.EMPTY,
                        null),
                    "refused",
                    false))
            .toList(),
        List.of(),
        List.of());
    return letters;
  }

  private List<String> stored() throws IOException {
    List<String> lines = new ArrayList<>();
    for (String path : new LocalFileStore().list(folder.toString(), "")) {
      lines.addAll(Files.readAllLines(Path.of(path)));
    }
    return lines;
  }

  @Test
  void aRedeliveryAddsNoLetter() throws IOException {
    reject(false, "first", "second");
    reject(false, "first", "second");

    assertThat(stored()).hasSize(2);
  }

  @Test
  void aLateWriterThatRejectedLessReplacesNothing() throws IOException {
    reject(false, "first", "second");
    reject(false, "first");

    assertThat(stored()).anyMatch(line -> line.contains("second"));
  }

  @Test
  void aLateWriterTakesBackOnlyItsOwn() throws IOException {
    BatchLetters late = reject(true, "first");
    reject(true, "first");

    late.revoke();

    assertThat(stored()).hasSize(1);
  }
}

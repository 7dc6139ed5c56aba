package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.collect.Iterables;
import dev.tideway.core.Json;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import dev.tideway.tests.kit.FormatSamples;
import dev.tideway.tests.simulation.MemoryStore;
import dev.tideway.tests.simulation.SimulatedJob;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Every build reads what earlier ones left in a topic, a bucket or the metadata database. */
class ReplicationFormatsTest {
  private static final Instant TIME = Instant.parse("2031-04-09T22:15:00.123456789Z");
  private static final Settings SETTINGS = SimulatedJob.SETTINGS;
  private static final Epoch EPOCH =
      new Epoch(
          1_933_539_300_000_000L,
          "Changes",
          TIME.minusSeconds(60),
          "0123456789abcdef",
          "gs://bucket/dlq",
          Set.of("audit"),
          Map.of("t", Set.of("extra")));
  private static final StreamState.Position POSITION =
      new StreamState.Position(TIME, TIME.plusSeconds(1), "slow");
  private static final StreamState.Rewind REWIND =
      new StreamState.Rewind(EPOCH.id(), TIME.minusSeconds(9), TIME.plusSeconds(2));
  private static final StreamState.Trouble TROUBLE =
      new StreamState.Trouble(EPOCH.id(), TIME.plusSeconds(3), "down");
  private static final Change UPDATE =
      Change.of(
          new Origin(TIME, "txn2", "00000001", 2, "app=shop"),
          "t",
          Operation.UPDATE,
          ModelSpanner.keyOf(Long.MAX_VALUE),
          new ModelSpanner.Value(-1, "eü").asRow(),
          new Row(List.of("v"), Collections.singletonList(null)));

  @TempDir Path folder;

  /** Every operation, fate and kind of value. */
  private static Batch batch() {
    Row key = ModelSpanner.keyOf(1);
    Row values =
        new Row(
            List.of("none", "text", "bytes", "number", "yes", "no", "list"),
            Arrays.asList(
                null, "it's\0😀", "AP8=", -0.0, true, false, Arrays.asList("a", null, 1.5)));
    Origin first = new Origin(TIME.minusMillis(1), "txn1", "00000000", 4, "");
    Change delete = Change.of(first, "u", Operation.DELETE, key, Row.EMPTY, null);
    return new Batch(
        EPOCH.id(),
        "eü",
        TIME.minusSeconds(1),
        TIME.plusSeconds(1),
        TIME.plusSeconds(2),
        List.of(
            new Change(
                first,
                "u",
                Operation.INSERT,
                key,
                values,
                null,
                Set.of("bytes"),
                Change.Fate.APPLY,
                ""),
            delete.fated(Change.Fate.STRAY, ""),
            delete.fated(Change.Fate.SKIP, ""),
            delete.fated(Change.Fate.REJECT, "no shard"),
            UPDATE.fated(Change.Fate.RETRY, "not yet")));
  }

  private Batch read(String sample) {
    List<Batch> received = new ArrayList<>();
    new BatchMessages(
            new LocalFileStore(),
            Settings.parse(Map.of("deadLetterQueueDirectory", folder.toString())))
        .deliver(FormatSamples.bytes(sample), received::add);
    return Iterables.getOnlyElement(received);
  }

  @Test
  void aBatch() {
    assertThat(read("1/batch.bin")).isEqualTo(batch());
  }

  @Test
  void aBatchThatPointsToTheBucket() {
    new LocalFileStore()
        .write(folder + "/tmp_batches/9c2d786d91a6b2d0", FormatSamples.bytes("1/batch-file.bin"));

    assertThat(read("1/batch-pointer.bin")).isEqualTo(batch());
  }

  @Test
  void thePollersState() {
    MemoryStore store = FormatSamples.metadata("1/poller.jsonl");
    StreamState state =
        new StreamState(store, SETTINGS, InstantSource.fixed(TIME.plusSeconds(8).minusNanos(1)));

    assertThat(state.epoch()).contains(EPOCH);
    assertThat(
            store.<Map<String, RestoreDoubts.Mends>>read(
                view -> view.list(state.shelf("mends", RestoreDoubts.Mends.class))))
        .isEqualTo(Map.of("eü", new RestoreDoubts.Mends(EPOCH.id(), 2, true)));
    assertThat(
            store
                .<Map<String, Arrivals.Arrival[]>>read(
                    view -> view.list(state.shelf("arrivals", Arrivals.Arrival[].class)))
                .values())
        .containsExactly(new Arrivals.Arrival[] {new Arrivals.Arrival(TIME.minusSeconds(1), TIME)});
    assertThat(new Arrivals(store, SETTINGS).due(List.of(new MovedValues(UPDATE, Map.of()))))
        .isEmpty();
    Map<String, TriggerDoubts.Suspect> suspects =
        FormatSamples.metadata("1/triggers.jsonl")
            .read(view -> view.list(state.shelf("triggers", TriggerDoubts.Suspect.class)));
    assertThat(suspects)
        .isEqualTo(Map.of("eü", new TriggerDoubts.Suspect(1933539300000000L, List.of("t"), 7, 2)));
    assertThat(state.troubles(EPOCH)).isEqualTo(Map.of("eü", TROUBLE));
    assertThat(
            new StreamState(store, SETTINGS, InstantSource.fixed(TIME.plusSeconds(8))).hasPoller())
        .isFalse();
    assertThat(state.takeTurn(EPOCH, "another", Map.of(), Duration.ZERO).leads()).isFalse();
    assertThat(state.takeTurn(EPOCH, "leader", Map.of(), Duration.ZERO))
        .isEqualTo(
            new StreamState.Turn(
                true,
                Map.of("eü", POSITION),
                Map.of("eü", REWIND),
                Optional.of(TIME.plusSeconds(4))));
  }

  @Test
  void aDeadLetter() throws ValueException {
    JsonNode line = Json.readExactly(FormatSamples.bytes("1/change-letter.jsonl")).orElseThrow();
    JsonNode message = line.get("message");

    Change change = ChangeLetters.read(message, ModelSpanner.TABLE);

    assertThat(change)
        .isEqualTo(
            Change.of(
                new Origin(TIME, "", "", 0, ""),
                "t",
                Operation.UPDATE,
                UPDATE.keys(),
                UPDATE.values(),
                UPDATE.oldValues().orElseThrow()));
    assertThat(
            List.of(
                message.get(ChangeLetters.TABLE),
                message.get(ChangeLetters.SHARD),
                line.get("error_message")))
        .map(JsonNode::asString)
        .containsExactly("t", "eü", "v is negative");
  }

  @Test
  void aLetterOfMovedValues() {
    JsonNode line = Json.readExactly(FormatSamples.bytes("1/moved-letter.jsonl")).orElseThrow();

    assertThat(ChangeLetters.readMoved(line.get("message"), UPDATE).orElseThrow().texts())
        .containsExactly(entry("mine", "it's"), entry("none", null));
  }
}

package dev.tideway.copy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.Json;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.store.LastCopy;
import dev.tideway.core.value.ValueException;
import dev.tideway.tests.kit.FormatSamples;
import dev.tideway.tests.simulation.MemoryStore;
import dev.tideway.tests.simulation.SimulatedJob;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Every build reads what earlier ones left in the ledger, a queue or a bucket. */
class CopyFormatsTest {
  private static final Instant TIME = Instant.parse("2031-04-09T22:15:00.123456789Z");
  private static final Ledger LEDGER = new Ledger("00000000000000aa");
  private static final Counts COUNTS = new Counts(10, 6, 3, 1, Map.of("missing", 1L));
  private static final Ledger.Run RUN =
      new Ledger.Run(
          "plan",
          TIME,
          new Ledger.Start(TIME.minusSeconds(1), Set.of("staff")),
          Map.of("projectId", "p"),
          Map.of("eü", "db:3306"),
          COUNTS,
          12,
          true);
  private static final Ledger.StepState OPEN =
      new Ledger.StepState(
          new Step(
              "staff",
              Step.Pass.ROWS,
              Map.of("staff", 5L),
              List.of("store"),
              Map.of("staff", List.of("boss")),
              "signature",
              "identity"),
          "round",
          Map.of("Staff", COUNTS),
          true);
  private static final LogPosition POSITION =
      new LogPosition(Map.of("file", "binlog.000007"), "no privilege");
  private static final LeftOut LEFT_OUT = new LeftOut("staff.photo", "Spanner lacks it");
  private static final CopyTask TASK =
      new CopyTask(1, "task", LEDGER.run(), List.of("LEASED", "QUEUED"));

  /** One in each state. */
  private static Map<String, Range> ranges() {
    return Stream.of(
            Claim.State.WAITING, Claim.State.QUEUED, Claim.State.LEASED, Claim.State.FAILED)
        .collect(
            toMap(
                Enum::name,
                state ->
                    new Range(
                        state.name(),
                        "staff",
                        "staff",
                        "eü",
                        new Range.Extent(
                            state == Claim.State.WAITING
                                ? KeyRange.ALL
                                : new KeyRange(
                                    new Key(List.of("1", "é")), new Key(List.of("9", ""))),
                            100,
                            20),
                        new Range.Tally(Map.of("Staff", new Counts(2, 2, 0, 0)), 3),
                        new Claim(state, TIME, "db:3306#0", "worker", 4, 5, "down"))));
  }

  /** One of each pass. */
  private static Map<String, Ledger.StepState> doneSteps() {
    return Stream.of("ROWS", "SCAFFOLD", "TOGETHER", "SOURCE_ROWS", "SPANNER_ROWS", "WHOLE_TABLE")
        .collect(
            toMap(
                pass -> pass,
                pass ->
                    Ledger.StepState.waiting(
                        new Step(
                            pass,
                            Step.Pass.valueOf(pass),
                            Map.of("store", 1L),
                            List.of(),
                            Map.of(),
                            "",
                            ""))));
  }

  @Test
  void theLedger() {
    MemoryStore store = FormatSamples.metadata("1/ledger.jsonl");

    store.update(view -> {
      assertThat(view.list(Ledger.JOBS)).isEqualTo(Map.of("job", LEDGER.run()));
      assertThat(LEDGER.load(view)).isEqualTo(RUN);
      assertThat(view.list(LEDGER.openSteps())).isEqualTo(Map.of("staff", OPEN));
      assertThat(view.list(LEDGER.doneSteps())).isEqualTo(doneSteps());
      assertThat(view.list(LEDGER.ranges())).isEqualTo(ranges());
      assertThat(view.list(LEDGER.slots())).isEqualTo(Map.of("db:3306#0", "LEASED"));
      assertThat(view.list(LEDGER.positions())).isEqualTo(Map.of("eü", POSITION));
      assertThat(view.list(LEDGER.leftOut()).get("000000")).containsExactly(LEFT_OUT);
    });
    assertThat(LastCopy.end(store, SimulatedJob.SETTINGS))
        .contains(Instant.parse("2027-01-04T18:04:09.499074222Z"));
  }

  @Test
  void aTask() {
    CopyTask task = Json.read(FormatSamples.text("1/task.json"), CopyTask.class);

    task.refuseIfNewer();
    assertThat(task).isEqualTo(TASK);
  }

  @Test
  void aLaterTaskIsRefusedWhateverElseItHolds() {
    CopyTask task = Json.read("{\"format\": 2, \"work\": [1]}", CopyTask.class);

    assertThatThrownBy(task::refuseIfNewer)
        .hasMessage(
            "This task has format version 2, and this Tideway reads up to 1. Upgrade Tideway.");
  }

  @Test
  void aDeadLetter() throws ValueException {
    JsonNode line = Json.readExactly(FormatSamples.bytes("1/row-letter.jsonl")).orElseThrow();
    JsonNode message = line.get("message");

    assertThat(
            CopyLetters.keyOf(
                message, new MemoryTables(null, "eü", Map.of("t", new TreeMap<>())).mapping("t")))
        .containsExactly(Long.MAX_VALUE);
    assertThat(
            List.of(
                message.get(CopyLetters.TABLE),
                message.get(CopyLetters.SHARD),
                message.get("v"),
                line.get("error_message")))
        .map(JsonNode::asString)
        .containsExactly("t", "eü", "-1", "v is negative");
  }
}

package dev.tideway.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Key;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.MetadataStore;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a run's {@link CopyReport} out of the ledger. */
final class Reporting {
  private static final int MAX_KEY_LENGTH = 100;

  private Reporting() {}

  static CopyReport of(Ledger ledger, MetadataStore.View view, FileStore files, Instant now) {
    OpenWork work = new OpenWork(ledger, view);
    CopyProgress progress = work.progress(now);
    Settings settings = Settings.parse(work.run.settings());
    Counts all = progress.counts();
    Map<String, Counts> tables = countsByTable(work, view.list(ledger.doneSteps()).values());
    return new CopyReport(
        ledger.run(),
        progress.state(),
        all.read(),
        all.written(),
        all.filtered(),
        all.rejected(),
        all.kinds(),
        tables.size(),
        tables,
        failures(work),
        view.list(ledger.leftOut()).values().stream().flatMap(Stream::of).toList(),
        view.list(ledger.positions()),
        settings.copyDeadLetterDirectory(),
        settings.onlyVerifies() ? "" : new CopyFiles(settings, files).report(ledger.run()));
  }

  private static Map<String, Counts> countsByTable(
      OpenWork work, Collection<Ledger.StepState> done) {
    Map<String, Counts> tables = new TreeMap<>();
    Consumer<Map<String, Counts>> add =
        counts -> counts.forEach((table, more) -> tables.merge(table, more, Counts::plus));
    Stream.concat(done.stream(), work.steps.values().stream())
        .filter(state -> state.step().counts())
        .forEach(state -> add.accept(state.counts()));
    work.ranges.values().stream()
        .filter(range -> requireNonNull(work.steps.get(range.step())).step().counts())
        .forEach(range -> add.accept(range.tally().counts()));
    return tables;
  }

  private static List<String> failures(OpenWork work) {
    Stream<String> failed =
        work.ranges.values().stream()
            .filter(range -> range.claim().state() == Claim.State.FAILED)
            .collect(
                groupingBy(
                    range -> List.of(range.table(), range.shard(), range.claim().trouble()),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values()
            .stream()
            .map(Reporting::describe);
    Stream<String> waiting =
        work.steps.values().stream()
            .filter(state -> !state.started())
            .map(state ->
                state.step().name()
                    + " waits for "
                    + state.step().after().stream()
                        .filter(work.steps::containsKey)
                        .collect(joining(" and "))
                    + ".");
    return Stream.concat(failed, waiting).toList();
  }

  private static String describe(List<Range> alike) {
    Range range = alike.getFirst();
    Key after = range.extent().keys().after();
    String where =
        after == null
            ? "from its start"
            : "after key " + Ascii.truncate(after.toString(), MAX_KEY_LENGTH, "...");
    return "%s%s, %s%s: %s"
        .formatted(
            range.table(),
            range.shard().isEmpty() ? "" : " on shard " + range.shard(),
            where,
            alike.size() > 1 ? " and in " + (alike.size() - 1) + " more ranges" : "",
            range.claim().trouble());
  }
}

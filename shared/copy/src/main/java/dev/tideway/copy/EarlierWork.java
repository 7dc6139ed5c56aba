package dev.tideway.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.spanner.Migration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a job's unfinished run has done, and which of that can no longer be built on. */
final class EarlierWork {
  private final Migration migration;
  private final Map<String, Counts> countsByStep = new HashMap<>();
  private final Map<String, Step> steps = new HashMap<>();
  private final Optional<Ledger.Run> run;

  EarlierWork(Migration migration, MetadataStore.View view, Optional<Ledger> ledger) {
    this.migration = migration;
    this.run = ledger.map(own -> own.load(view));
    ledger.ifPresent(own -> {
      for (Ledger.StepState state :
          Iterables.concat(
              view.list(own.doneSteps()).values(), view.list(own.openSteps()).values())) {
        steps.put(state.step().name(), state.step());
        countsByStep.put(state.step().name(), Counts.sum(state.counts().values()));
      }
      view.list(own.ranges())
          .values()
          .forEach(range ->
              countsByStep.merge(
                  range.step(), Counts.sum(range.tally().counts().values()), Counts::plus));
    });
  }

  Ledger.Start start(Plan plan) {
    return run.map(Ledger.Run::start)
        .orElseGet(() ->
            new Ledger.Start(
                migration.spanner().now(),
                Sets.union(
                    plan.tablesFoundFilled(),
                    migration
                        .spanner()
                        .withRows(
                            plan.steps().stream()
                                .flatMap(step -> step.deferred().keySet().stream())
                                .collect(toSet())))));
  }

  /**
   * The steps whose tables have been emptied or made anew, or whose letters lie where nobody will
   * look.
   */
  Set<String> lost(List<Step> planned) {
    boolean moved =
        run.filter(old ->
                !Settings.parse(old.settings())
                    .get(Catalog.OUTPUT_DIRECTORY)
                    .equals(migration.settings().get(Catalog.OUTPUT_DIRECTORY)))
            .isPresent();
    return Threads.mapInParallel(
            planned.stream().filter(step -> steps.containsKey(step.name())).toList(),
            step -> {
              Counts counts = countsByStep.getOrDefault(step.name(), Counts.ZERO);
              boolean rekeyed =
                  !requireNonNull(steps.get(step.name())).rowIdentity().equals(step.rowIdentity());
              boolean empty =
                  (counts.written() > 0 || rekeyed)
                      && step.tables().keySet().stream().noneMatch(migration.spanner()::hasRows);
              if (rekeyed && !empty) {
                throw new PreflightException(
                    "The columns that tell the rows of %s apart have changed in the source since its copy began. Empty it in Spanner, then run the same command again."
                        .formatted(step.name()));
              }
              return empty || (moved && counts.read() > counts.written())
                  ? Optional.of(step.name())
                  : Optional.<String>empty();
            })
        .stream()
        .flatMap(Optional::stream)
        .collect(toSet());
  }
}

package dev.tideway.core.replay;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tries files of dead letters again. It goes round once more only for letters that waited for a row
 * that has since been applied, or that were amended.
 */
public final class Replay {
  private static final int MAX_ROUNDS = 50;
  private static final int MAX_LISTED = 20;
  private static final int MAX_TOGETHER = 2000;

  private final FileStore files;
  private final DeadLetters deadLetters;
  private final int maxTries;
  private long givenUp;
  private long amended;
  private final List<Replayer> replayers;
  private final Map<Letter.Outcome, Long> settled = new EnumMap<>(Letter.Outcome.class);
  private final Map<String, Left> left = new TreeMap<>();

  /**
   * What came of a replay.
   *
   * @param obsolete letters whose rows no longer exist
   * @param unreadable lines that are no letters
   * @param problems some of the lines that stay, and why
   */
  public record Summary(
      long applied,
      long rejected,
      long filtered,
      long obsolete,
      long unreadable,
      List<String> problems) {}

  /** What stays in one file. */
  private record Left(long waiting, long rejected, long unreadable, List<String> problems) {}

  public Replay(FileStore files, Settings settings, List<Replayer> replayers) {
    this.files = files;
    this.deadLetters = new DeadLetters(files, settings.replicateDeadLetterDirectory());
    this.maxTries = settings.get(ReplicateSettings.MAX_RETRIES);
    this.replayers = replayers;
  }

  /** Stops between two files when asked to. */
  public Summary run(List<String> paths, BooleanSupplier stopping) {
    List<String> pending = paths;
    for (int round = 0; round < MAX_ROUNDS && !pending.isEmpty(); round++) {
      long before = progress();
      pending.stream()
          .takeWhile(path -> !stopping.getAsBoolean())
          .forEach(path -> retry(List.of(path)));
      if (progress() == before) {
        retryTogether(stopping);
      }
      pending = progress() == before ? List.of() : waitingFiles();
    }
    return new Summary(
        count(Letter.Outcome.APPLIED),
        givenUp + left.values().stream().mapToLong(file -> file.waiting() + file.rejected()).sum(),
        count(Letter.Outcome.FILTERED),
        count(Letter.Outcome.OBSOLETE),
        left.values().stream().mapToLong(Left::unreadable).sum(),
        left.values().stream()
            .flatMap(file -> file.problems().stream())
            .limit(MAX_LISTED)
            .toList());
  }

  private long progress() {
    return count(Letter.Outcome.APPLIED) + amended;
  }

  private long count(Letter.Outcome outcome) {
    return settled.getOrDefault(outcome, 0L);
  }

  private List<String> waitingFiles() {
    return List.copyOf(Maps.filterValues(left, file -> file.waiting() > 0).keySet());
  }

  /** Letters in different files may wait for each other, as in a swap of unique values. */
  private void retryTogether(BooleanSupplier stopping) {
    List<List<String>> groups = new ArrayList<>();
    long letters = MAX_TOGETHER;
    for (String path : waitingFiles()) {
      Left file = requireNonNull(left.get(path));
      letters += file.waiting() + file.rejected();
      if (letters > MAX_TOGETHER) {
        groups.add(new ArrayList<>());
        letters = file.waiting() + file.rejected();
      }
      groups.getLast().add(path);
    }
    groups.stream()
        .filter(group -> group.size() > 1)
        .takeWhile(group -> !stopping.getAsBoolean())
        .forEach(this::retry);
  }

  private void retry(List<String> paths) {
    Map<String, LetterFile> opened = Maps.toMap(paths, path -> new LetterFile(files, path));
    for (Replayer replayer : replayers) {
      Predicate<Letter> own = letter -> replayer.recognises(letter.message());
      List<Letter> letters =
          opened.values().stream().flatMap(file -> file.letters().stream()).filter(own).toList();
      if (!letters.isEmpty()) {
        replayer.retry(letters);
        opened
            .values()
            .forEach(file ->
                file.move(
                    file.with(Letter.Outcome.FILTERED).stream().filter(own).toList(),
                    replayer.filteredDirectory()));
      }
    }
    opened.forEach(this::settle);
  }

  private void settle(String path, LetterFile file) {
    // The letter may be the last copy of a row, so even an obsolete one is kept.
    file.move(
        file.with(Letter.Outcome.OBSOLETE), FileStore.join(deadLetters.directory(), "obsolete"));
    if (path.startsWith(deadLetters.path(DeadLetters.Folder.RETRY) + "/")) {
      List<Letter> hopeless = new ArrayList<>(file.with(Letter.Outcome.REJECTED));
      file.with(Letter.Outcome.WAITING).stream()
          .filter(letter -> !left.containsKey(path) && letter.countTry(maxTries))
          .forEach(hopeless::add);
      file.move(hopeless, deadLetters.path(DeadLetters.Folder.SEVERE));
      givenUp += hopeless.size();
    }
    file.save();
    amended += file.letters().stream().filter(Letter::isAmended).count();
    file.letters().forEach(letter -> settled.merge(letter.outcome(), 1L, Long::sum));
    List<String> problems =
        Stream.of(Letter.Outcome.UNTRIED, Letter.Outcome.REJECTED, Letter.Outcome.WAITING)
            .flatMap(outcome -> file.with(outcome).stream())
            .limit(left.size() <= MAX_LISTED ? MAX_LISTED : 1)
            .map(letter ->
                "%s, line %d: %s"
                    .formatted(
                        path,
                        letter.lineNumber(),
                        letter.outcome() == Letter.Outcome.UNTRIED
                            ? letter.whyUnreadable()
                            : Ascii.truncate(letter.cause(), 300, "...")))
            .toList();
    left.put(
        path,
        new Left(
            file.with(Letter.Outcome.WAITING).size(),
            file.with(Letter.Outcome.REJECTED).size(),
            file.with(Letter.Outcome.UNTRIED).size(),
            problems));
  }
}

package dev.tideway.cli.status;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.tideway.cli.Console;
import dev.tideway.core.replay.LetterGroup;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A status as aligned columns. */
public final class StatusText {
  private static final int BAR = 20;

  private StatusText() {}

  public static List<String> lines(Status status) {
    List<String> lines =
        new ArrayList<>(
            List.of(status.database() + " at " + status.at().truncatedTo(ChronoUnit.SECONDS)));
    lines.addAll(
        section(
            status.tables(),
            "No copy has been started with these settings.",
            List.of("TABLE", "PROGRESS", "READ", "REJECTED", "STATE"),
            table ->
                List.of(
                    table.progress().table(),
                    bar(table.percent()),
                    number(table.progress().read()),
                    number(table.progress().rejected()),
                    table.state())));
    lines.addAll(
        section(
            status.shards(),
            "Replication has not been started.",
            List.of("SHARD", "CHECKPOINT", "LAG", "APPLIED", "REJECTED", "STATE"),
            shard ->
                List.of(
                    shard.name(),
                    shard.checkpoint().truncatedTo(ChronoUnit.SECONDS).toString(),
                    shard.lag(),
                    number(shard.applied()),
                    number(shard.rejected()),
                    shard.state())));
    lines.addAll(
        List.of(
            "", status.deadLetters().isEmpty() ? "There are no dead letters." : "DEAD LETTERS"));
    for (LetterGroup group : status.deadLetters()) {
      lines.add(
          "%s in %s/, of %s: %s"
              .formatted(number(group.count()), group.folder(), group.table(), group.cause()));
      lines.add("    " + group.sample());
    }
    return lines.stream().map(Console::printable).toList();
  }

  private static <T> List<String> section(
      List<T> items, String ifNone, List<String> heads, Function<T, List<String>> cells) {
    if (items.isEmpty()) {
      return List.of("", ifNone);
    }
    List<List<String>> rows = Stream.concat(Stream.of(heads), items.stream().map(cells)).toList();
    String format =
        IntStream.range(0, heads.size() - 1)
                .mapToObj(i ->
                    "%-"
                        + rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow()
                        + "s  ")
                .collect(joining())
            + "%s";
    return Stream.concat(Stream.of(""), rows.stream().map(row -> format.formatted(row.toArray())))
        .toList();
  }

  private static String bar(int percent) {
    return "[" + Strings.padEnd("#".repeat(percent * BAR / 100), BAR, '.') + "] " + percent + "%";
  }

  static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }
}

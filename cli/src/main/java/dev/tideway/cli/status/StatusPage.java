package dev.tideway.cli.status;

import static java.util.stream.Collectors.joining;

import com.google.common.html.HtmlEscapers;
import dev.tideway.cli.Console;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;

/** A status as one HTML page, which has no script and loads nothing. */
public final class StatusPage {
  private static final int CHART_LEFT = 70;
  private static final int CHART_WIDTH = 820;
  private static final int CHART_TOP = 10;
  private static final int CHART_HEIGHT = 130;

  private StatusPage() {}

  public static String of(Status status, List<StatusWatch.LagPoint> lags) {
    return """
    <!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
    <title>Tideway: %1$s</title>
    <style>
    :root { color-scheme: light dark; accent-color: #0b7a9e }
    body { font: 15px/1.45 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
    h1 { margin: 0 } h2 { margin: 1.8rem 0 .4rem; font-size: 1.15rem }
    table { border-collapse: collapse; width: 100%% }
    th, td { text-align: left; vertical-align: top; padding: .35rem 1rem .35rem 0; border-bottom: 1px solid #8884 }
    th, p, text { opacity: .7; font-size: 13px; fill: currentColor }
    .number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
    code { display: block; opacity: .75; font-size: 12px; overflow-wrap: anywhere }
    progress { width: 12rem } svg { width: 100%% } line { stroke: #8884 }
    polyline { fill: none; stroke: #0b7a9e; stroke-width: 2.5; stroke-linejoin: round }
    </style>
    <h1>Tideway</h1>
    <p>%1$s at %2$s</p>
    <h2>Copy</h2>
    %3$s
    <h2>Replication</h2>
    %4$s
    %5$s
    <h2>Dead letters</h2>
    %6$s
    </html>
    """
        .formatted(
            escaped(status.database()),
            status.at().truncatedTo(ChronoUnit.SECONDS),
            table(
                status.tables(),
                "No copy has been started.",
                "<th>Table<th>Progress<th class=number>Read<th class=number>Rejected<th>State",
                table ->
                    cell(table.progress().table())
                        + "<td><progress max=100 value=%s></progress> %<s%%"
                            .formatted(table.percent())
                        + number(table.progress().read())
                        + number(table.progress().rejected())
                        + cell(table.state())),
            table(
                status.shards(),
                "Replication has not been started.",
                "<th>Shard<th>Checkpoint<th class=number>Lag<th class=number>Applied<th class=number>Rejected<th>State",
                shard ->
                    cell(shard.name())
                        + cell(shard.checkpoint().truncatedTo(ChronoUnit.SECONDS).toString())
                        + "<td class=number>"
                        + shard.lag()
                        + number(shard.applied())
                        + number(shard.rejected())
                        + cell(shard.state())),
            lags.size() < 2 ? "" : chart(lags),
            table(
                status.deadLetters(),
                "There are none.",
                "<th class=number>Count<th>Folder<th>Table<th>Cause, and one of the rows",
                group ->
                    number(group.count())
                        + cell(group.folder())
                        + cell(group.table())
                        + cell(group.cause())
                        + "<code>"
                        + escaped(group.sample())
                        + "</code>"));
  }

  private static <T> String table(
      List<T> items, String ifNone, String heads, Function<T, String> cells) {
    return items.isEmpty()
        ? "<p>" + ifNone + "</p>"
        : items.stream()
            .map(cells)
            .collect(joining("\n<tr>", "<table>\n<tr>" + heads + "\n<tr>", "\n</table>"));
  }

  private static String chart(List<StatusWatch.LagPoint> lags) {
    Instant first = lags.getFirst().at();
    Instant last = lags.getLast().at();
    double span = Math.max(1, Duration.between(first, last).toMillis());
    long top =
        (long) lags.stream().mapToDouble(StatusWatch.LagPoint::seconds).max().orElseThrow() + 1;
    String points =
        lags.stream()
            .map(point ->
                Math.round(
                        CHART_LEFT
                            + CHART_WIDTH * (Duration.between(first, point.at()).toMillis() / span))
                    + ","
                    + Math.round(CHART_TOP + CHART_HEIGHT * (1 - point.seconds() / top)))
            .collect(joining(" "));
    return """
    <p>Lag of the slowest shard</p>
    <svg viewBox="0 0 900 165" role="img" aria-label="Lag over time">
    <line x1="70" x2="890" y1="10" y2="10"/><line x1="70" x2="890" y1="140" y2="140"/>
    <text x="62" y="14" text-anchor="end">%s</text><text x="62" y="144" text-anchor="end">0</text>
    <text x="70" y="160">%s</text><text x="890" y="160" text-anchor="end">%s</text>
    <polyline points="%s"/>
    </svg>\
    """
        .formatted(
            Console.span(Duration.ofSeconds(top)),
            first.truncatedTo(ChronoUnit.SECONDS),
            last.truncatedTo(ChronoUnit.SECONDS),
            points);
  }

  private static String cell(String text) {
    return "<td>" + escaped(text);
  }

  private static String number(long count) {
    return "<td class=number>" + StatusText.number(count);
  }

  private static String escaped(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }
}

package dev.tideway.cli;

import com.google.common.base.Stopwatch;
import dev.tideway.copy.CopyProgress;
import java.time.Duration;
import java.util.Locale;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A copy's progress: a bar on a terminal, and plain lines elsewhere. */
final class CopyDisplay implements AutoCloseable {
  private static final int BAR_COLUMNS = 80;

  private final Console console;
  private final String verb;
  private final Stopwatch elapsed = Stopwatch.createUnstarted();
  private long rowsAtStart;
  private String trouble = "";
  private @Nullable ProgressBar bar;

  CopyDisplay(Console console, String verb) {
    this.verb = verb;
    this.console = console;
  }

  synchronized void show(CopyProgress progress) {
    if (!elapsed.isRunning()) {
      elapsed.start();
      rowsAtStart = progress.rowsDone();
    }
    if (!progress.trouble().isEmpty() && !progress.trouble().equals(trouble)) {
      trouble = progress.trouble();
      console.say("Will try again: " + trouble);
    }
    long expected = Math.max(1, progress.rowsExpected());
    double rate =
        Math.max(0, progress.rowsDone() - rowsAtStart)
            * 1000.0
            / Math.max(1, elapsed.elapsed().toMillis());
    String pace =
        rate == 0
            ? "starting"
            : String.format(
                Locale.ROOT,
                "%,.0f rows/s, %s left",
                rate,
                Console.span(
                    Duration.ofMillis((long) ((expected - progress.rowsDone()) * 1000 / rate))));
    if (console.isTerminal()) {
      bar().maxHint(expected).stepTo(progress.rowsDone()).setExtraMessage(pace);
    } else {
      console.progress(
          "%s: %s read, about %d%%, %s"
              .formatted(
                  verb,
                  Console.count(progress.counts().read(), "row"),
                  Math.min(99, 100 * progress.rowsDone() / expected),
                  pace));
    }
  }

  private ProgressBar bar() {
    if (bar == null) {
      bar =
          new ProgressBarBuilder()
              .setStyle(ProgressBarStyle.ASCII)
              .hideEta()
              .setUpdateIntervalMillis(250)
              .continuousUpdate()
              .setInitialMax(1)
              .setConsumer(new DelegatingProgressBarConsumer(console::progress, BAR_COLUMNS))
              .build();
    }
    return bar;
  }

  @Override
  public synchronized void close() {
    if (bar != null) {
      bar.close();
    }
    console.clear();
  }
}

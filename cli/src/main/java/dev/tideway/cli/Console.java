package dev.tideway.cli;

import com.google.common.base.CharMatcher;
import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** What people see, on standard error. A terminal has one live line, which other lines go above. */
public final class Console {
  private static final String CLEAR_LINE = "\r\033[K";
  private static final Duration PLAIN_INTERVAL = Duration.ofSeconds(3);

  private final PrintStream err;
  private final String indent;
  private final Supplier<Boolean> terminal;
  private final Stopwatch sincePlainLine = Stopwatch.createStarted();
  private boolean lineIsLive;

  public Console(PrintStream err, Supplier<Boolean> terminal) {
    this(err, terminal, "");
  }

  private Console(PrintStream err, Supplier<Boolean> terminal, String indent) {
    this.indent = indent;
    this.err = err;
    this.terminal = Suppliers.memoize(terminal::get);
  }

  /** Messages quote users' names and values, which must not steer a terminal. */
  public synchronized void say(String line) {
    clear();
    err.println(indent + printable(line));
  }

  /** For a command that runs within another. */
  public Console indented() {
    return new Console(err, terminal, indent + "   ");
  }

  boolean isTerminal() {
    return terminal.get();
  }

  /** Redraws the live line; without a terminal, prints a plain line now and then. */
  synchronized void progress(String line) {
    if (isTerminal()) {
      // With wrapping off, a line wider than the terminal is cut rather than left behind.
      err.print(CLEAR_LINE + "\033[?7l" + indent + printable(line) + "\033[?7h");
      err.flush();
      lineIsLive = true;
    } else if (sincePlainLine.elapsed().compareTo(PLAIN_INTERVAL) >= 0) {
      say(line);
      sincePlainLine.reset().start();
    }
  }

  synchronized void clear() {
    if (lineIsLive) {
      err.print(CLEAR_LINE);
      lineIsLive = false;
    }
  }

  /** Replaces the screen; without a terminal, prints below what is there. */
  synchronized void redraw(List<String> lines) {
    err.print(isTerminal() ? "\033[H\033[J" : "\n");
    lines.forEach(this::say);
  }

  public static String printable(String line) {
    return CharMatcher.javaIsoControl().replaceFrom(line, ' ');
  }

  /** As in "1 row" and "1,200 rows". */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  /** As in 0.4s, 3m 20s and 2h 05m. */
  public static String span(Duration time) {
    if (time.toMinutes() < 1) {
      return String.format(Locale.ROOT, "%.1fs", Math.max(0, time.toMillis()) / 1000.0);
    }
    return time.toHours() < 1
        ? String.format(Locale.ROOT, "%dm %02ds", time.toMinutes(), time.toSecondsPart())
        : String.format(Locale.ROOT, "%dh %02dm", time.toHours(), time.toMinutesPart());
  }
}

package dev.tideway.core.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import dev.tideway.core.Json;
import dev.tideway.core.NewerFormatException;
import dev.tideway.core.store.DeadLetter;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/** One line of a dead-letter file, and what has come of trying it again. */
public final class Letter {
  /** The templates' letters, and so Tideway's, are version 1 without saying so. */
  private static final int VERSION = 1;

  private static final String CAUSE = "error_message";
  private static final String TRIES = "_metadata_retry_count";
  private static final String EARLIER_TRIES = "_metadata_historical_retry_count";

  /** From the best to the worst. */
  public enum Outcome {
    UNTRIED,
    /** Its row no longer exists. */
    OBSOLETE,
    FILTERED,
    APPLIED,
    /** Refused for want of another row, which a later letter may bring. */
    WAITING,
    REJECTED
  }

  private int lineNumber;
  private final JsonNode json;
  private final byte[] line;
  private Outcome outcome = Outcome.UNTRIED;
  private boolean edited;
  private boolean amended;
  private String flaw = "This line is no dead letter";

  Letter(int lineNumber, byte[] line) {
    this.lineNumber = lineNumber;
    this.line = line;
    this.json = Json.readExactly(line).orElse(MissingNode.getInstance());
  }

  /** One that lies in no file. */
  public static Letter of(DeadLetter letter) {
    return new Letter(0, Json.write(letter).getBytes(UTF_8));
  }

  /** Stands for all of a file that cannot be read. */
  static Letter unreadable(String why) {
    Letter letter = new Letter(1, new byte[0]);
    letter.flaw = why;
    return letter;
  }

  /** The row and its metadata; a missing node when the line is no letter that can be read. */
  public JsonNode message() {
    return version() <= VERSION && json.path("message").isObject()
        ? json.path("message")
        : MissingNode.getInstance();
  }

  /** Why no job has taken it. */
  String whyUnreadable() {
    return version() > VERSION
        ? NewerFormatException.describe("This letter", version(), VERSION)
        : flaw;
  }

  private long version() {
    return json.path("format").asLong(VERSION);
  }

  /** Where one letter has several outcomes, the worst stands. */
  public void settle(Outcome next) {
    outcome = Comparators.max(outcome, next);
  }

  /** It stays in its file, with the latest cause. */
  public void keep(String cause, boolean curable) {
    settle(curable ? Outcome.WAITING : Outcome.REJECTED);
    edited |= !cause().equals(cause);
    ((ObjectNode) json).put(CAUSE, cause);
  }

  /** Changes the message so that the next try gets further. */
  public void amend(Consumer<ObjectNode> change) {
    change.accept((ObjectNode) message());
    edited = true;
    amended = true;
  }

  boolean isAmended() {
    return amended;
  }

  /**
   * Counts a try that failed, as the reverse template does. True when that was the last one
   * allowed.
   */
  boolean countTry(int maxTries) {
    ObjectNode message = (ObjectNode) message();
    long tries = message.path(TRIES).asLong(0) + 1;
    boolean last = maxTries > 0 && tries >= maxTries;
    message.put("isRetryRecord", true).put(TRIES, last ? 0 : tries);
    if (last) {
      message
          .put(EARLIER_TRIES, message.path(EARLIER_TRIES).asLong(0) + tries)
          .put("_metadata_error", cause());
    }
    edited = true;
    return last;
  }

  public Outcome outcome() {
    return outcome;
  }

  public String cause() {
    return json.path(CAUSE).asString("");
  }

  int lineNumber() {
    return lineNumber;
  }

  void moveTo(int line) {
    lineNumber = line;
  }

  boolean isEdited() {
    return edited;
  }

  /** Byte for byte as it was, unless it has a new cause. */
  byte[] line() {
    return edited ? Json.write(json).getBytes(UTF_8) : line;
  }
}

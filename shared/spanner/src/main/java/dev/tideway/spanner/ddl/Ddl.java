package dev.tideway.spanner.ddl;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import java.util.List;

/** Spanner's statements for a source, in the order in which to run them. */
public record Ddl(List<Statement> statements) {
  /**
   * One statement.
   *
   * @param notes what a person should know or decide
   * @param sql empty when there are only notes
   */
  public record Statement(List<String> notes, String sql) {
    static Statement note(String text) {
      return new Statement(List.of(text), "");
    }
  }

  /**
   * As a file. No comment holds a semicolon or an apostrophe, so that it splits into statements in
   * the simplest way.
   */
  public String text() {
    CharMatcher unsafe = CharMatcher.javaIsoControl().or(CharMatcher.is('\''));
    return statements.stream()
        .map(statement ->
            statement.notes().stream()
                    .map(note -> "-- " + unsafe.removeFrom(note.replace(';', ',')) + "\n")
                    .collect(joining())
                + (statement.sql().isEmpty() ? "" : statement.sql() + ";\n"))
        .collect(joining("\n"));
  }
}

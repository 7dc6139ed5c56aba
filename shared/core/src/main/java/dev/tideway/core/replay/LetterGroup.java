package dev.tideway.core.replay;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Dead letters of one table with much the same cause.
 *
 * @param cause that of the sample
 * @param sample the start of one of them
 */
public record LetterGroup(String folder, String table, long count, String cause, String sample) {
  private static final int MAX_GROUPS = 200;
  private static final int MAX_LENGTH = 400;
  private static final Pattern PARTICULARS =
      Pattern.compile("'[^']*'|\"[^\"]*\"|\\([^()]*\\)|\\{[^{}]*}|-?\\d[\\w.:+-]*");

  /** The largest first. */
  public static List<LetterGroup> of(FileStore files, Collection<DeadLetters> directories) {
    Map<List<String>, LetterGroup> groups = new HashMap<>();
    for (DeadLetters directory : directories) {
      for (DeadLetters.Folder folder : DeadLetters.Folder.values()) {
        for (String path : directory.list(folder)) {
          for (Letter letter : new LetterFile(files, path).letters()) {
            LetterGroup one = of(Ascii.toLowerCase(folder.name()), letter);
            List<String> kind =
                List.of(one.folder, one.table, PARTICULARS.matcher(one.cause).replaceAll(""));
            boolean room = groups.size() < MAX_GROUPS || groups.containsKey(kind);
            groups.merge(
                room ? kind : List.of(),
                room ? one : new LetterGroup("", "", 1, "Other causes", ""),
                (first, next) ->
                    new LetterGroup(
                        first.folder, first.table, first.count + 1, first.cause, first.sample));
          }
        }
      }
    }
    return groups.values().stream()
        .sorted(
            Comparator.comparingLong(LetterGroup::count)
                .reversed()
                .thenComparing(LetterGroup::cause))
        .toList();
  }

  private static LetterGroup of(String folder, Letter letter) {
    JsonNode message = letter.message();
    if (message.isMissingNode()) {
      return new LetterGroup(folder, "", 1, letter.whyUnreadable(), "");
    }
    String row =
        message.path("mod").isObject()
            ? message.at("/mod/keysJson").asString("")
                + " "
                + message.at("/mod/newValuesJson").asString("")
            : message.properties().stream()
                .filter(member -> !member.getKey().startsWith("_metadata_"))
                .map(Object::toString)
                .collect(joining(", "));
    return new LetterGroup(
        folder,
        message.path(message.path("mod").isObject() ? "tableName" : "_metadata_table").asString(""),
        1,
        Ascii.truncate(letter.cause(), MAX_LENGTH, "..."),
        Ascii.truncate(row, MAX_LENGTH, "..."));
  }
}

package dev.tideway.core.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.LocalFileStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ReplayTest {
  private static final String LETTER =
      "{\"message\":{\"outcome\":\"%s\"},\"error_message\":\"why\"}";

  @TempDir Path folder;

  private final LocalFileStore files = new LocalFileStore();

  /** Each letter says what comes of it. */
  private final Replayer obedient =
      new Replayer() {
        @Override
        public boolean recognises(JsonNode message) {
          return message.has("outcome");
        }

        @Override
        public void retry(List<Letter> letters) {
          letters.forEach(letter ->
              letter.settle(Letter.Outcome.valueOf(letter.message().get("outcome").asString())));
        }

        @Override
        public String filteredDirectory() {
          return folder.resolve("filtered").toString();
        }
      };

  private Path inRetry(String content) {
    Path file = folder.resolve("retry/letters.json");
    files.write(file.toString(), content.getBytes(UTF_8));
    return file;
  }

  private Replay.Summary replay(Path file) {
    return new Replay(
            files,
            Settings.parse(Map.of("deadLetterQueueDirectory", folder.toString())),
            List.of(obedient))
        .run(List.of(file.toString()), () -> false);
  }

  private List<String> linesIn(String name) throws IOException {
    return Files.readAllLines(
        Path.of(Iterables.getOnlyElement(files.list(folder.resolve(name).toString(), ""))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"filtered", "obsolete", "severe"})
  void lettersStayUntilTheirNextFolderHasThem(String unwritable) throws IOException {
    String content =
        Stream.of("APPLIED", "FILTERED", "OBSOLETE", "REJECTED")
            .map(LETTER::formatted)
            .collect(joining("\n"));
    Path file = inRetry(content);
    Path obstacle = Files.createFile(folder.resolve(unwritable));

    assertThatThrownBy(() -> replay(file)).hasMessageContaining(obstacle + " is no folder");
    assertThat(file).hasContent(content);

    Files.delete(obstacle);
    assertThat(replay(file)).isEqualTo(new Replay.Summary(1, 1, 1, 1, 0, List.of()));
    assertThat(file).doesNotExist();
    assertThat(linesIn("filtered")).containsExactly(LETTER.formatted("FILTERED"));
    assertThat(linesIn("obsolete")).containsExactly(LETTER.formatted("OBSOLETE"));
    assertThat(linesIn("severe")).containsExactly(LETTER.formatted("REJECTED"));
  }

  @Test
  void aLetterOfALaterFormatStaysAsItIs() {
    String later = "{\"format\": 2,  \"message\": {\"outcome\": \"APPLIED\"}}";
    Path file = inRetry(LETTER.formatted("APPLIED") + "\n" + later);

    assertThat(replay(file))
        .isEqualTo(
            new Replay.Summary(
                1,
                0,
                0,
                0,
                1,
                List.of(
                    file
                        + ", line 1: This letter has format version 2, and this Tideway reads up to 1. Upgrade Tideway.")));
    assertThat(file).hasContent(later);
  }
}

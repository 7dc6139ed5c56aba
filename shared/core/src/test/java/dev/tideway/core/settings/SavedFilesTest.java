package dev.tideway.core.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.base.Ascii;
import dev.tideway.core.TidewayException;
import dev.tideway.core.mapping.NameRules;
import dev.tideway.core.plugin.Transformer;
import dev.tideway.core.replay.LetterGroup;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.core.store.StagedFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Users' files as editors save them, as large as users have them, and beyond any use. */
class SavedFilesTest {
  private static final String SETTINGS =
      """
      {
        "tables": ["café", "b"],
        "numPartitions": 40,
        "startTimestamp": "2031-04-09T22:15:00+05:30"
      }
      """;
  private static final String SHARDS =
      """
      [
        {"host": "h", "port": 40, "user": "u", "password": "café 'x' /*", "dbName": "d"}
      ]
      """;
  private static final String OVERRIDES =
      """
      {
        "renamedTables": {"café": "Cafe"}
      }
      """;
  private static final String SESSION =
      """
      {
        "SrcSchema": {"t1": {"Name": "café"}},
        "SpSchema": {"t1": {"Name": "Cafe"}}
      }
      """;

  private final FileStore files = new LocalFileStore();
  @TempDir Path folder;

  enum Saved {
    PLAIN(text -> text, UTF_8),
    WITH_BOM(text -> "\uFEFF" + text, UTF_8),
    BY_POWERSHELL(text -> "\uFEFF" + text.replace("\n", "\r\n"), UTF_16LE),
    BIG_ENDIAN(text -> "\uFEFF" + text, UTF_16BE),
    WITH_COMMENTS(text -> "# it's ours\n" + text.replace("\n", " // \"so\n"), UTF_8),
    WITH_COMMENTS_AND_CR(text -> "# ours\r" + text.replace('\n', '\r'), UTF_8),
    WITH_TRAILING_COMMA(text -> text.replaceFirst("\n(.)\n$", ",\n$1\n"), UTF_8),
    IN_OTHER_CASE(
        text ->
            Pattern.compile("\"[a-zA-Z]+\":")
                .matcher(text)
                .replaceAll(name -> Ascii.toUpperCase(name.group())),
        UTF_8),
    WITH_NUMBERS_AS_TEXT(text -> text.replace("40", "\" 40\""), UTF_8),
    BY_A_PROGRAM(text -> text.replace("40", "4.0e1").replace("05:30", "0530"), UTF_8);

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<String, byte[]> save;

    Saved(UnaryOperator<String> edit, Charset charset) {
      save = text -> edit.apply(text).getBytes(charset);
    }
  }

  private String file(byte[] content) throws IOException {
    return Files.write(folder.resolve("file"), content).toString();
  }

  private List<ShardConfig> shards(String path) {
    Settings settings = Settings.parse(Map.of("sourceConfigURL", path));
    return ConnectionFile.read(settings, files, new Vault(ConnectionFileTest.SECRETS, settings));
  }

  private Map<String, String> tables(String setting, String path) {
    return NameRules.read(Settings.parse(Map.of(setting, path)), files).tables().renamed();
  }

  @ParameterizedTest
  @EnumSource(Saved.class)
  void everyKindOfFileMeansTheSameHoweverItIsSaved(Saved way) throws IOException {
    Settings settings = SettingsFile.read(files, file(way.save.apply(SETTINGS)));
    assertThat(settings.get(CopySettings.TABLES)).containsExactly("café", "b");
    assertThat(settings.get(CopySettings.PARTITIONS)).isEqualTo(40);
    assertThat(settings.get(ReplicateSettings.START)).isEqualTo("2031-04-09T16:45:00Z");
    assertThat(shards(file(way.save.apply(SHARDS))))
        .map(shard -> shard + " " + shard.password().get())
        .containsExactly("the source (h:40/d) café 'x' /*");
    assertThat(tables("schemaOverridesFilePath", file(way.save.apply(OVERRIDES))))
        .isEqualTo(Map.of("café", "Cafe"));
    assertThat(tables("sessionFilePath", file(way.save.apply(SESSION))))
        .isEqualTo(Map.of("café", "Cafe"));
  }

  @Test
  void aWindowsCodePageIsRefusedWithItsLine() throws IOException {
    String cause = "file, line 2: this is not UTF-8 text";
    assertThatThrownBy(() -> shards(file(SHARDS.getBytes(ISO_8859_1)))).hasMessageContaining(cause);
    assertThatThrownBy(() -> tables("sessionFilePath", file(SESSION.getBytes(ISO_8859_1))))
        .hasMessageContaining(cause);
  }

  @Test
  void spacesAroundSpannersNameAreNoPartOfIt() throws IOException {
    assertThat(
            tables(
                "schemaOverridesFilePath",
                file(OVERRIDES.replace("Cafe", " Cafe ").getBytes(UTF_8))))
        .isEqualTo(Map.of("café", "Cafe"));
  }

  private static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(joining("\n", "", "\n"));
  }

  static Stream<Arguments> refusedSettings() {
    String grows = "could make it larger than the limit";
    return Stream.of(
        arguments("\nnumPartitions = 4.5", "line 2: numPartitions must be a whole number"),
        arguments("\n\ntable = a", "line 3: Unknown setting table. Did you mean tables?"),
        arguments("\nnamespace = 'sales'", "line 2: text must be in straight double quotes"),
        arguments("namespace = “sales”", "line 1: text must be in straight double quotes"),
        arguments("\n/* ours */", "line 2: a comment must start with # or //"),
        arguments("tables = a\nTables = b", "is also given in other letter case"),
        arguments("tables = \",\"", "line 1: tables must be names"),
        arguments("tableOverrides = \"[{a, B}, {a, C}]\"", "rename each name only once"),
        arguments(lines(1001, i -> "k" + i + " = 1"), "more than 1000 names"),
        arguments("a = " + "[".repeat(200) + "]".repeat(200), "more than 100 deep"),
        arguments("a = " + "[".repeat(100_000), "more than 100 deep"),
        arguments("a.".repeat(100_000) + "a = 1", "more than 100 deep"),
        arguments("k0 = x\n" + lines(40, i -> "k%d = ${k%d}${k%<d}".formatted(i + 1, i)), grows),
        arguments(
            "k0 = x\n" + lines(40, i -> "k%d = [${k%d}, ${k%<d}]".formatted(i + 1, i)), grows),
        arguments("a = x\n" + lines(40, i -> "a = ${a}${ \"a\" }"), grows),
        arguments("a = x\nb = [" + "${a},".repeat(10_001) + "]", "more than 10000 ${...}"),
        arguments("a += 1\n".repeat(101), "uses += more than 100 times"),
        arguments(" ".repeat((4 << 20) + 1), "larger than the limit of 4194304 bytes"));
  }

  @ParameterizedTest(name = "{index} {1}")
  @MethodSource("refusedSettings")
  void aRefusalNamesTheFileAndTheCause(String text, String cause) throws IOException {
    String path = file(text.getBytes(UTF_8));
    assertThatThrownBy(() -> SettingsFile.read(files, path))
        .isInstanceOf(TidewayException.class)
        .hasMessageStartingWith(path)
        .hasMessageContaining(cause);
  }

  @Test
  void aMappingFileThatNestsWithoutEndIsRefused() {
    assertThatThrownBy(() ->
            tables("sessionFilePath", file(("{\"a\": " + "[".repeat(100_000)).getBytes(UTF_8))))
        .hasMessageContaining("file, line 1: it nests more than 500 deep");
  }

  @Test
  void aJarThatIsNoneOrTooLargeIsRefused() throws IOException {
    String jar = file("PK".getBytes(UTF_8));
    Settings settings =
        Settings.parse(Map.of("transformationJarPath", jar, "transformationClassName", "A"));
    try (var staged =
            new StagedFiles(settings, files, new Vault(ConnectionFileTest.SECRETS, settings));
        var sparse = new RandomAccessFile(jar, "rw")) {
      assertThatThrownBy(() -> Transformer.load(settings, staged))
          .hasMessageContaining("file is not a JAR file");
      sparse.setLength(FileStore.MAX_DOWNLOAD_BYTES + 1);
      assertThatThrownBy(() -> Transformer.load(settings, staged))
          .hasMessageContaining("file is larger than the limit");
    }
  }

  @Test
  void thousandsOfShardsAndTablesFit() throws IOException {
    String base =
        "base { user = u, dbName = d, secretManagerUri = \"projects/p/secrets/s\" }\nbase = ${base} { port = 3307 }\n";
    String entry = "${base} { logicalShardId = s%d, host = h }";
    assertThat(
            shards(
                file(
                    (base + "shardConfigs = [" + lines(1000, entry::formatted) + "]")
                        .getBytes(UTF_8))))
        .hasSize(1000);
    assertThat(
            shards(
                file((base + lines(30, ("shardConfigs += " + entry)::formatted)).getBytes(UTF_8))))
        .hasSize(30);
    String table =
        "t%d: {Name: 'n%<d', ColDefs: {" + lines(5, "c%d: {Name: 'c%<d'},"::formatted) + "}},";
    String schema = lines(5000, table::formatted);
    assertThat(
            tables(
                "sessionFilePath",
                file("{SrcSchema: {%s}, SpSchema: {%<s}}".formatted(schema).getBytes(UTF_8))))
        .hasSize(5000);
  }

  @Test
  void aFileOfLettersMayHoldLargeCellsButNotAnyNumberOfLines() throws IOException {
    DeadLetters letters = new DeadLetters(files, folder.toString());
    letters.store(
        DeadLetters.Folder.SEVERE,
        "a",
        List.of(
            new DeadLetter(Map.of("_metadata_table", "t", "mod", "x".repeat(10 << 20)), "large")));
    Path other = Path.of(letters.path(DeadLetters.Folder.SEVERE), "b.json");
    Files.writeString(other, "[".repeat(100_000));
    assertThat(LetterGroup.of(files, List.of(letters)))
        .map(group -> group.table() + ": " + group.cause())
        .containsExactlyInAnyOrder("t: large", ": This line is no dead letter");
    Files.writeString(other, "x\n".repeat(500_001));
    assertThat(LetterGroup.of(files, List.of(letters)))
        .map(LetterGroup::cause)
        .containsExactlyInAnyOrder("large", other + " has more than 500000 lines. Split it");
  }
}

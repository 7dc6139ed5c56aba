package dev.tideway.tests.bench;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.tideway.core.Json;
import dev.tideway.core.value.ValueKind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A table of made-up rows. A row is a function of a number, in Spanner's wire values, and its key
 * of that number alone.
 *
 * @param constraints for SQL sources
 * @param rows how many make a run of a few seconds
 */
record Shape(String name, List<Column> columns, int keyLength, String constraints, int rows) {
  static final String TABLE = "orders";

  /** A status that the counting Spanner refuses, as does a source's CHECK. */
  static final String REFUSED = "refused!";

  private static final String WORDS = words();
  private static final ImmutableList<String> STATUSES =
      ImmutableList.of("new", "paid", "shipped", "returned");

  enum Type {
    INT64("BIGINT", "BIGINT", "bigint"),
    STRING("VARCHAR(200)", "VARCHAR(200)", "text"),
    NUMERIC("DECIMAL(12,2)", "DECIMAL(12,2)", "decimal"),
    FLOAT64("DOUBLE", "DOUBLE PRECISION", "double"),
    BOOL("TINYINT(1)", "BOOLEAN", "boolean"),
    TIMESTAMP("DATETIME(6)", "TIMESTAMP(6)", "timestamp"),
    DATE("DATE", "DATE", "date"),
    BYTES("VARBINARY(16)", "BYTEA", "blob"),
    JSON("JSON", "JSONB", "text"),
    LONG_TEXT("LONGTEXT", "TEXT", "text");

    private final String mysql;
    private final String postgresql;
    private final String cql;

    Type(String mysql, String postgresql, String cql) {
      this.mysql = mysql;
      this.postgresql = postgresql;
      this.cql = cql;
    }

    String code() {
      return this == LONG_TEXT ? "STRING" : name();
    }

    String literal(Engine engine, Object wire) {
      return switch (this) {
        case INT64, NUMERIC, FLOAT64, BOOL -> wire.toString();
        case BYTES ->
            engine
                .pick("0x%s", "'\\x%s'", "0x%s")
                .formatted(HexFormat.of().formatHex(Base64.getDecoder().decode((String) wire)));
        case TIMESTAMP ->
            "'" + (engine == Engine.CASSANDRA ? wire : wire.toString().replace("Z", "")) + "'";
        case STRING, DATE, JSON, LONG_TEXT -> "'" + wire + "'";
      };
    }
  }

  record Column(String name, Type type, LongFunction<Object> value) {}

  private static final Column ID = new Column("id", Type.INT64, Long::toString);
  private static final Column CUSTOMER =
      new Column("customer_id", Type.INT64, n -> Long.toString(mix(n) % 10_000));

  static Shape orders() {
    return orders(n -> STATUSES.get((int) (n % 4)));
  }

  private static Shape orders(LongFunction<Object> status) {
    return new Shape(
        "orders",
        List.of(
            ID,
            CUSTOMER,
            new Column("status", Type.STRING, status),
            new Column(
                "total",
                Type.NUMERIC,
                n ->
                    BigDecimal.valueOf(mix(n) % 10_000_000, 2)
                        .stripTrailingZeros()
                        .toPlainString()),
            new Column("weight", Type.FLOAT64, n -> mix(n) % 100_000 / 1000.0),
            new Column("paid", Type.BOOL, n -> n % 3 == 0),
            new Column(
                "created_at",
                Type.TIMESTAMP,
                n ->
                    ValueKind.format(
                        Instant.ofEpochMilli(1_700_000_000_000L + mix(n) % 30_000_000_000L))),
            new Column(
                "ship_date",
                Type.DATE,
                n -> LocalDate.ofEpochDay(19_000 + mix(n) % 1000).toString()),
            new Column(
                "token",
                Type.BYTES,
                n ->
                    Base64.getEncoder()
                        .encodeToString(Hashing.murmur3_128().hashLong(n).asBytes())),
            new Column("note", Type.STRING, n -> text(n, 100))),
        1,
        "",
        200_000);
  }

  /** One row in a hundred is refused. */
  static Shape flawed() {
    return new Shape(
        "1% rejected", orders(n -> mix(n) % 100 == 0 ? REFUSED : "new").columns, 1, "", 50_000);
  }

  static List<Shape> others() {
    List<Column> rest = orders().columns.subList(1, 10);
    Column email = new Column("id", Type.STRING, n -> Long.toString(mix(n), 36) + "@example.org");
    List<Column> composite =
        List.of(new Column("tenant", Type.STRING, n -> "tenant-" + n % 50), ID);
    return List.of(
        new Shape("2 columns", List.of(ID, CUSTOMER), 1, "", 500_000),
        new Shape(
            "200 columns",
            concat(
                List.of(ID),
                IntStream.range(1, 200)
                    .mapToObj(i ->
                        new Column(
                            "c" + i,
                            rest.get(i % 8).type() == Type.STRING
                                ? Type.LONG_TEXT
                                : rest.get(i % 8).type(),
                            n -> rest.get(i % 8).value().apply(n + i)))
                    .toList()),
            1,
            "",
            10_000),
        new Shape(
            "JSON", List.of(ID, new Column("document", Type.JSON, Shape::document)), 1, "", 20_000),
        new Shape(
            "1 MB rows",
            List.of(ID, new Column("body", Type.LONG_TEXT, n -> text(n, 1 << 20))),
            1,
            "",
            100),
        new Shape("string key", concat(List.of(email), rest), 1, "", 200_000),
        new Shape("composite key", concat(composite, rest), 2, "", 200_000),
        new Shape(
            "foreign and unique keys",
            orders().columns,
            1,
            ", UNIQUE (token), FOREIGN KEY (customer_id) REFERENCES customers (id)",
            200_000));
  }

  private static List<Column> concat(List<Column> first, List<Column> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static String document(long n) {
    return Json.write(
        IntStream.range(0, 25)
            .mapToObj(i ->
                ImmutableMap.of(
                    "price",
                    mix(n + i) % 10_000 / 100.0,
                    "sku",
                    mix(n * 31 + i) % 1_000_000,
                    "title",
                    text(n + i, 40)))
            .toList());
  }

  /** Never negative. */
  private static long mix(long n) {
    return new SplittableRandom(n).nextLong() >>> 1;
  }

  private static String words() {
    Random random = new Random(1);
    List<String> vocabulary =
        Stream.generate(() -> Long.toString(random.nextLong(1L << (10 + random.nextInt(30))), 36))
            .limit(5000)
            .toList();
    return Stream.generate(() -> vocabulary.get(random.nextInt(vocabulary.size())))
        .limit(1 << 20)
        .collect(joining(" "));
  }

  private static String text(long n, int length) {
    int start = (int) (mix(n) % (WORDS.length() - length));
    return WORDS.substring(start, start + length);
  }

  List<String> names() {
    return Lists.transform(columns, Column::name);
  }

  List<String> key() {
    return names().subList(0, keyLength);
  }

  List<Object> row(long id, int version) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i -> columns.get(i).value().apply(i < keyLength ? id : id + ((long) version << 32)))
        .toList();
  }

  /** The mean length of a row's values as text. */
  double bytes() {
    return LongStream.range(0, 20)
        .map(id -> row(rows - id, 0).stream().mapToInt(value -> value.toString().length()).sum())
        .average()
        .orElseThrow();
  }

  /** The first values of a row, in parentheses. */
  String tuple(Engine engine, List<Object> row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> columns.get(i).type().literal(engine, row.get(i)))
        .collect(joining(",", "(", ")"));
  }

  String sourceDdl(Engine engine) {
    return columns.stream()
        .map(column ->
            '"'
                + column.name()
                + "\" "
                + engine.pick(column.type().mysql, column.type().postgresql, column.type().cql))
        .collect(
            joining(
                ", ",
                "CREATE TABLE " + TABLE + " (",
                ", PRIMARY KEY (" + String.join(", ", key()) + ")" + constraints + ")"));
  }

  String spannerDdl(boolean sharded) {
    return columns.stream()
        .map(column ->
            column.name() + " " + column.type().code().replaceFirst("STRING|BYTES", "$0(MAX)"))
        .collect(
            joining(
                ", ",
                "CREATE TABLE " + TABLE + " (" + (sharded ? "migration_shard_id STRING(50), " : ""),
                ") PRIMARY KEY ("
                    + (sharded ? "migration_shard_id, " : "")
                    + String.join(", ", key())
                    + ")"));
  }
}

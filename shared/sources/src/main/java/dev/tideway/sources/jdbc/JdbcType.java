package dev.tideway.sources.jdbc;

import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.DescribedType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column type's two directions, kept together. */
public final class JdbcType extends DescribedType<JdbcType> {
  /** Gives the source value, or null for NULL. */
  public interface Reader {
    @Nullable Object read(ResultSet row, int column) throws SQLException;
  }

  /** Binds a source value, which is never null. */
  public interface Binder {
    void bind(PreparedStatement statement, int parameter, Object value) throws SQLException;
  }

  private final Binder binder;
  private Reader reader;

  private UnaryOperator<String> select = UnaryOperator.identity();
  private String placeholder = "?";
  private String assigned = "?";
  private int nullType = Types.NULL;
  private boolean large;
  private boolean respelled;
  private boolean readable = true;
  private Optional<String> writeObstacle = Optional.empty();
  private BinaryOperator<String> equality = (column, value) -> column + " = " + value;
  private Codec.Step fitter = value -> value;
  private Optional<String> comparisonObstacle = Optional.empty();
  private boolean keepsOffset;
  private UnaryOperator<String> offset = UnaryOperator.identity();
  private boolean comparesExactly = true;
  private boolean wallClock;
  private boolean mergesText;
  private Predicate<String> oddValues = text -> false;
  private Optional<JdbcType> ordering = Optional.empty();
  private Optional<Elements> elements = Optional.empty();

  private JdbcType(ValueKind kind, Reader reader, Binder binder) {
    super(JdbcType.class, kind);
    this.reader = reader;
    this.binder = binder;
  }

  public static JdbcType of(ValueKind kind, Reader reader, Binder binder) {
    return new JdbcType(kind, reader, binder);
  }

  /** A type whose values go into no Spanner column, so that a preflight names the column. */
  public static JdbcType unreadable(String name) {
    Reader refusal =
        (row, column) -> {
          if (row.getObject(column) != null) {
            throw new TidewayException(
                "Tideway cannot read the type " + name + ". Leave the table out.");
          }
          return null;
        };
    return CommonTypes.TEXT.reading(refusal).large().with(type -> type.readable = false);
  }

  static JdbcType of(SourceColumn column) {
    return (JdbcType) column.type();
  }

  /** A reader of the server's text. */
  public static Reader parsing(Function<String, ? extends @Nullable Object> parser) {
    return (row, column) -> {
      String text = row.getString(column);
      return text == null ? null : parser.apply(text);
    };
  }

  /** The SQL that reads a column, given its quoted name. */
  public JdbcType selecting(UnaryOperator<String> sql) {
    return with(type -> type.select = sql);
  }

  public JdbcType reading(Reader other) {
    return with(type -> type.reader = other);
  }

  public JdbcType fitting(Codec.Step check) {
    return with(type -> type.fitter = check);
  }

  /** With one more check, after those that it has. */
  public JdbcType alsoFitting(Codec.Step check) {
    return fitting(value -> check.apply(fitter.apply(value)));
  }

  /** The database may hold two values equal that are not identical. */
  public JdbcType comparingLoosely() {
    return with(type -> type.comparesExactly = false);
  }

  /** The SQL condition, given a column and a placeholder, that they are the very same value. */
  public JdbcType equalWhen(BinaryOperator<String> sql) {
    return with(type -> type.equality = sql);
  }

  /** The database cannot compare its values, so no row can be found by one. */
  public JdbcType incomparable(String whyAndRemedy) {
    return with(type -> type.comparisonObstacle = Optional.of(whyAndRemedy));
  }

  public JdbcType keepingOffset() {
    return with(type -> type.keepsOffset = true);
  }

  @Override
  public boolean keepsOffset() {
    return keepsOffset;
  }

  /** The SQL for a timestamp's offset, which the database's comparisons ignore. */
  JdbcType offsetAs(UnaryOperator<String> sql) {
    return with(type -> type.offset = sql);
  }

  public JdbcType mergingText(boolean merges) {
    return with(type -> type.mergesText = merges);
  }

  @Override
  public boolean mergesText() {
    return mergesText;
  }

  public JdbcType withoutZone() {
    return with(type -> type.wallClock = true);
  }

  /** The text of the {@link OddValue}s that the column takes back. */
  public JdbcType withOddValues(String regex) {
    return with(type -> type.oddValues = Pattern.compile(regex).asMatchPredicate());
  }

  /** How the column is read and compared in a key range. */
  public JdbcType orderedAs(JdbcType other) {
    return with(type -> type.ordering = Optional.of(other));
  }

  /** For places where the database cannot infer a value's type. */
  public JdbcType castTo(String sqlType) {
    return with(type -> type.placeholder = "CAST(? AS " + sqlType + ")");
  }

  /**
   * The SQL, with one placeholder, that makes a value of the type wherever one is compared or
   * written.
   */
  public JdbcType boundAs(String sql) {
    return with(type -> {
      type.placeholder = sql;
      type.assigned = sql;
    });
  }

  /** For drivers that must know which of {@link Types} a NULL has. */
  public JdbcType withNullAs(int sqlType) {
    return with(type -> type.nullType = sqlType);
  }

  /** A large object, which the database's functions and its MERGE do not take as they do others. */
  public JdbcType large() {
    return with(type -> type.large = true);
  }

  /** The database may spell a value its own way, so each is read back after it is written. */
  public JdbcType respelled() {
    return with(type -> type.respelled = true);
  }

  /** See {@link #writeObstacle}. */
  public JdbcType unwritable(String whyAndRemedy) {
    return with(type -> type.writeObstacle = Optional.of(whyAndRemedy));
  }

  @Override
  public Optional<String> writeObstacle() {
    return writeObstacle;
  }

  /** Whether the database can hash all of these columns. */
  public static boolean areSmall(List<SourceColumn> columns) {
    return columns.stream().map(JdbcType::of).noneMatch(JdbcType::isLarge);
  }

  public JdbcType listing(SourceType element, Codec asList) {
    return with(type -> type.elements = Optional.of(new Elements(element, asList)));
  }

  @Override
  public boolean isWallClock() {
    return wallClock;
  }

  @Override
  public Optional<Elements> elements() {
    return elements;
  }

  @Override
  public Optional<Codec> codecTo(SpannerColumn column) {
    if (!readable) {
      return Optional.empty();
    }
    return super.codecTo(column)
        .map(codec -> column.type() == SpannerType.STRING ? readingOwnText(codec) : codec);
  }

  private Codec readingOwnText(Codec usual) {
    return new Codec(
        usual.encode(),
        wire -> {
          String text = (String) wire;
          if (oddValues.test(text)) {
            return new OddValue(text);
          }
          Object value = usual.decode().apply(text);
          return keepsOffset ? OffsetDateTime.parse(text) : value;
        });
  }

  @Override
  public Object fit(Object value) throws ValueException {
    if (!(value instanceof OddValue odd)) {
      return fitter.apply(value);
    }
    if (!oddValues.test(odd.text())) {
      throw ValueException.of(odd.text(), "is not a value of the column's type");
    }
    return value;
  }

  Reader reader() {
    return reader;
  }

  UnaryOperator<String> select() {
    return select;
  }

  String placeholder() {
    return placeholder;
  }

  String assigned() {
    return assigned;
  }

  boolean isLarge() {
    return large;
  }

  boolean isRespelled() {
    return respelled;
  }

  @Override
  public boolean isReadable() {
    return readable;
  }

  Optional<String> comparisonObstacle() {
    return comparisonObstacle;
  }

  /** The condition that a column has this very value, which is bound to the next placeholders. */
  String equalTo(String column, @Nullable Object value, Sql sql) {
    sql.bind(this, value);
    String equal = equality.apply(column, placeholder);
    if (!(value instanceof OffsetDateTime)) {
      return equal;
    }
    sql.bind(this, value);
    return equal + " AND " + offset.apply(column) + " = " + offset.apply(placeholder);
  }

  /**
   * What an update sets a column to, bound likewise. A timestamp that has not changed stays as it
   * is stored, with its offset or its zone's name.
   */
  String update(String column, @Nullable Object value, Sql sql) {
    String expression =
        keepsOffset
            ? "CASE WHEN %s THEN %s ELSE %s END"
                .formatted(equalTo(column, value, sql), column, assigned)
            : assigned;
    sql.bind(this, value);
    return expression;
  }

  boolean comparesExactly() {
    return comparesExactly;
  }

  Optional<JdbcType> ordering() {
    return ordering;
  }

  void bind(PreparedStatement statement, int parameter, @Nullable Object value)
      throws SQLException {
    if (value == null) {
      statement.setNull(parameter, nullType);
    } else {
      binder.bind(statement, parameter, value);
    }
  }
}

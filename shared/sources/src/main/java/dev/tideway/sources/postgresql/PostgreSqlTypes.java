package dev.tideway.sources.postgresql;

import com.google.common.base.Utf8;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.JsonText;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.CommonTypes;
import dev.tideway.sources.jdbc.Fits;
import dev.tideway.sources.jdbc.JdbcType;
import java.math.BigDecimal;
import java.util.HexFormat;

/**
 * PostgreSQL's column types, in both directions. A domain follows its base type, and a type that is
 * not listed is the server's text.
 */
final class PostgreSqlTypes {
  private static final int MODIFIER_HEADER = 4;
  private static final int NAME_BYTES = 63;
  private static final int MONEY_DIGITS = 19;
  private static final TextForm TEXT =
      TextForm.of(ValueKind.TEXT, text -> text)
          .with(type -> type.fitting(PostgreSqlTypes::withoutNul));
  private static final TextForm LOOSE_TEXT =
      TEXT.with(type ->
          type.comparingLoosely()
              .equalWhen("CAST(%s AS text) COLLATE \"C\" = CAST(%s AS text)"::formatted));
  private static final TextForm JSON =
      TextForm.of(ValueKind.JSON, text -> text)
          .with(type -> type.equalWhen("CAST(%s AS jsonb) = CAST(%s AS jsonb)"::formatted));
  private static final TextForm BOOLEAN = TextForm.of(ValueKind.BOOLEAN, "t"::equals);
  private static final TextForm DOUBLE =
      TextForm.of(ValueKind.FLOAT64, Double::valueOf).with(JdbcType::comparingLoosely);
  private static final TextForm INTEGER =
      new TextForm(CommonTypes.INTEGER, Long::valueOf, Object::toString);
  private static final TextForm BYTES =
      new TextForm(
          CommonTypes.BYTES,
          text -> HexFormat.of().parseHex(text, 2, text.length()),
          value -> "\\x" + ValueKind.format(value));

  private PostgreSqlTypes() {}

  static JdbcType of(CatalogRow column) {
    String base = column.text("base_type");
    if (!column.text("delimiter").isEmpty()) {
      return PostgreSqlLists.array(LOOSE_TEXT.type(), scalar(column), column.text("delimiter"))
          .customarily(SpannerType.ARRAY)
          .castTo(column.text("cast_name"));
    }
    if (base.equals("money")) {
      // Its own text depends on the server's locale.
      return Fits.decimal(CommonTypes.DECIMAL, MONEY_DIGITS, (int) column.number("money_scale"))
          .selecting(name -> "CAST(" + name + " AS numeric)")
          .castTo("money");
    }
    // A key that is too large for an integer column must match nothing, rather than fail its cast.
    return scalar(column)
        .type()
        .castTo(base.matches("int[248]") ? "bigint" : column.text("cast_name"));
  }

  private static TextForm scalar(CatalogRow column) {
    int modifier = (int) column.number("modifier");
    int length = modifier < 0 ? Capacity.UNLIMITED : modifier - MODIFIER_HEADER;
    String base = column.text("base_type");
    return switch (base) {
      case "int2", "int4" -> INTEGER.with(type -> type.renderedAs(Rendering.INT));
      case "int8" -> INTEGER;
      case "oid" ->
          TextForm.of(ValueKind.INTEGER, Long::valueOf)
              .with(type -> type.fitting(PostgreSqlTypes::objectId));
      case "numeric" -> numeric(modifier);
      case "float4" ->
          TextForm.of(ValueKind.FLOAT32, Float::valueOf).with(JdbcType::comparingLoosely);
      case "float8" -> DOUBLE;
      case "bool" -> BOOLEAN;
      case "text", "varchar" ->
          characters(
              column.flag("exact_collation")
                  ? TEXT
                  : LOOSE_TEXT.with(type -> type.mergingText(true)),
              length,
              false);
      case "bpchar" -> characters(LOOSE_TEXT, length, modifier >= 0);
      case "name", "char" ->
          TEXT.with(
              type -> type.fitting(value -> fewBytes(value, base.equals("name") ? NAME_BYTES : 1)));
      case "enum" -> TEXT;
      case "uuid" ->
          TEXT.with(type ->
              type.fitting(Codecs.UUID_TEXT).inBytesAs(Codecs.UUID_AS_BYTES).holding(36, 0));
      case "json" -> JSON.with(type -> type.fitting(PostgreSqlTypes::withoutNul));
      case "jsonb" ->
          JSON.with(type ->
              type.comparingLoosely()
                  .fitting(value -> {
                    JsonText.requireDistinctMembers((String) value);
                    return value;
                  }));
      case "bytea" -> BYTES;
      case "bit", "varbit" ->
          TEXT.with(type -> PostgreSqlLists.bits(type, BOOLEAN.type()).renderedAs(Rendering.BYTES));
      case "point", "line", "lseg", "box", "path", "polygon", "circle" ->
          LOOSE_TEXT.with(type -> PostgreSqlLists.shape(type, base, DOUBLE.type()));
      case "date", "timestamp", "timestamptz", "time", "timetz", "interval" ->
          PostgreSqlTimes.of(base, modifier, column.text("type_name"));
      default ->
          LOOSE_TEXT.with(type -> type.mergingText(column.text("cast_name").endsWith("citext")));
    };
  }

  private static TextForm numeric(int modifier) {
    TextForm form =
        TextForm.of(
                ValueKind.DECIMAL,
                text ->
                    Character.isDigit(text.charAt(text.length() - 1))
                        ? new BigDecimal(text)
                        : new OddValue(text))
            .with(type -> type.withOddValues("NaN|-?Infinity"));
    int packed = modifier - MODIFIER_HEADER;
    // The scale is a signed number of 11 bits.
    return modifier < 0
        ? form
        : form.with(type -> Fits.decimal(type, packed >> 16, packed << 21 >> 21));
  }

  /** PostgreSQL would wrap a negative number around. */
  private static Object objectId(Object value) throws ValueException {
    if ((Long) value < 0) {
      throw ValueException.of(value, "is negative, which an oid cannot be");
    }
    return value;
  }

  private static TextForm characters(TextForm form, int maxLength, boolean padded) {
    return form.with(type ->
        type.holding(maxLength, 0)
            .fitting(value -> {
              int length = Fits.requireLength(withoutNul(value), maxLength);
              return padded ? value + " ".repeat(maxLength - length) : value;
            }));
  }

  private static String fewBytes(Object value, int maxBytes) throws ValueException {
    if (Utf8.encodedLength((String) value) > maxBytes) {
      throw ValueException.of(
          value, "is longer than the " + maxBytes + " bytes that the column keeps");
    }
    return withoutNul(value);
  }

  private static String withoutNul(Object value) throws ValueException {
    if (((String) value).indexOf('\0') >= 0) {
      throw new ValueException(
          "the text holds the character U+0000, which PostgreSQL cannot store");
    }
    return (String) value;
  }
}

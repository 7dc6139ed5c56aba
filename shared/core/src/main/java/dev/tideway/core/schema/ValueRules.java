package dev.tideway.core.schema;

import static java.util.stream.Collectors.joining;

import dev.tideway.core.settings.MappingSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.Rounding;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;

/**
 * How far the user lets values change on their way.
 *
 * @param zone that of the source's zone-less timestamps
 * @param rounds whether decimals and fractions of a second are rounded to fit
 */
public record ValueRules(ZoneId zone, boolean rounds) {
  public static final ValueRules EXACT = new ValueRules(ZoneOffset.UTC, false);

  public static ValueRules of(Settings settings) {
    return new ValueRules(
        settings.get(MappingSettings.TIME_ZONE), settings.get(MappingSettings.ALLOW_ROUNDING));
  }

  public ColumnMapping pair(SourceColumn source, SpannerColumn target) {
    SourceType type = source.type();
    Optional<Codec> codec = codec(type, target);
    if (codec.isEmpty()) {
      String choices =
          Codecs.targets(type.kind()).stream()
              .map(SpannerType::name)
              .filter(name -> !name.startsWith("PG_"))
              .sorted()
              .collect(joining(", "));
      String why =
          "%s is %s, which does not go into Spanner's %s. %s"
              .formatted(
                  source.name(),
                  source.typeName(),
                  target.typeName(),
                  // Whatever can be read at all goes into a STRING.
                  target.type() == SpannerType.STRING
                      ? "Leave the column out of Spanner"
                      : "Use one of: " + choices);
      Codec.Step refuse =
          value -> {
            throw new ValueException(why);
          };
      return new ColumnMapping(source, target, new Codec(refuse, refuse), Optional.of(why), false);
    }
    return new ColumnMapping(
        source, target, codec.get(), Optional.empty(), keepsApart(type, target.type()));
  }

  /** Text that is read as something else has several spellings for one value. */
  private boolean keepsApart(SourceType source, SpannerType target) {
    return switch (source.kind()) {
      case TEXT ->
          target == SpannerType.STRING
              || target == SpannerType.BYTES
              || target == SpannerType.INT64
              || target == SpannerType.UUID;
      case DECIMAL -> !rounds || !Rounding.mayBeNeeded(source.capacity(), target);
      default -> !rounds || !source.isWallClock() || zone instanceof ZoneOffset;
    };
  }

  private Optional<Codec> codec(SourceType type, SpannerColumn target) {
    if (target.type() == SpannerType.ARRAY) {
      return type.elements()
          .flatMap(elements ->
              codec(elements.type(), target.elementColumn())
                  .map(each -> elements.asList().then(each.forEachElement())));
    }
    Optional<Codec> codec = type.codecTo(target);
    if (type.isWallClock() && !zone.equals(ZoneOffset.UTC) && target.type() != SpannerType.DATE) {
      codec = codec.map(new Codec(this::fromWallClock, this::toWallClock)::then);
    }
    if (rounds) {
      codec =
          codec.map(
              new Codec(
                      value -> Rounding.forSpanner(value, target.type()),
                      value -> Rounding.toPlaces(value, type.capacity().places()))
                  ::then);
    }
    return codec;
  }

  /** A time that the clocks showed twice counts as the first. */
  public Object fromWallClock(Object value) throws ValueException {
    if (!(value instanceof Instant shown)) {
      return value;
    }
    LocalDateTime local = LocalDateTime.ofInstant(shown, ZoneOffset.UTC);
    if (!rounds && zone.getRules().getValidOffsets(local).isEmpty()) {
      throw ValueException.of(
          local,
          "is a time that the clocks skipped in " + zone + "; allowRounding would move it on");
    }
    return local.atZone(zone).toInstant();
  }

  public Object toWallClock(Object value) throws ValueException {
    if (!(value instanceof Instant instant)) {
      return value;
    }
    ZonedDateTime local = instant.atZone(zone);
    if (!rounds && !local.withEarlierOffsetAtOverlap().equals(local)) {
      throw ValueException.of(
          value,
          "lies in the hour that the clocks repeat in "
              + zone
              + ", so a zone-less column would give back an earlier instant; allowRounding accepts that");
    }
    return local.toLocalDateTime().toInstant(ZoneOffset.UTC);
  }
}

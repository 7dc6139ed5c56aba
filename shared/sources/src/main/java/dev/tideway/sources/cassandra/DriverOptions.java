package dev.tideway.sources.cassandra;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.config.TypedDriverOption;
import com.datastax.oss.driver.internal.core.config.typesafe.DefaultDriverConfigLoader;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Streams;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigValueFactory;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.HoconFile;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.SourceAccess;
import dev.tideway.core.store.FileStore;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The user's options for the driver, over Tideway's defaults, over the driver's own. */
final class DriverOptions {
  static final String ROOT = "datastax-java-driver";
  static final int PORT = 9042;

  private static final String CONTACT_POINTS = "basic.contact-points";
  private static final String BUNDLE = "basic.cloud.secure-connect-bundle";
  private static final String KEYSPACE = "basic.session-keyspace";
  private static final String PAGE_SIZE = "basic.request.page-size";
  private static final String AUTH = "advanced.auth-provider";
  private static final String TLS = "advanced.ssl-engine-factory";

  /** The driver's own suit an application: one replica's word, and two seconds. */
  private static final Config DEFAULTS =
      ConfigFactory.parseString(
          """
          basic.request { consistency = QUORUM, timeout = 1 minute, default-idempotence = true }
          basic.load-balancing-policy.class = DcInferringLoadBalancingPolicy
          advanced.connection { connect-timeout = 10 seconds, init-query-timeout = 10 seconds }
          advanced.control-connection.timeout = 30 seconds
          advanced.reconnection-policy.max-delay = 5 seconds
          advanced.metadata.schema.request-timeout = 30 seconds
          advanced.session-leak.threshold = 0
          advanced.netty { daemon = true, io-group.shutdown.quiet-period = 0, admin-group.shutdown.quiet-period = 0 }
          advanced.netty.io-group.size = 2
          """);

  private static final Config DRIVER_DEFAULTS =
      ConfigFactory.defaultReference(CqlSession.class.getClassLoader()).getConfig(ROOT);
  private static final ImmutableSet<String> KNOWN =
      Streams.concat(
              Streams.stream(TypedDriverOption.builtInValues())
                  .map(option -> option.getRawOption().getPath()),
              DRIVER_DEFAULTS.entrySet().stream().map(Map.Entry::getKey))
          .collect(ImmutableSet.toImmutableSet());

  private final String path;
  private final Config given;
  private final SourceAccess access;

  DriverOptions(String path, Config given, SourceAccess access) {
    this.path = path;
    this.given = given;
    this.access = access;
    // The driver would pass over a misspelt option, be it the one that asks for TLS.
    List<String> unknown =
        given.entrySet().stream()
            .filter(option -> !isKnown(option.getKey().replaceFirst("^profiles\\.[^.]+\\.", "")))
            .map(option ->
                HoconFile.place(path, option.getValue().origin())
                    + ": the Cassandra driver has no option "
                    + option.getKey()
                    + ". Check its spelling.")
            .sorted()
            .toList();
    if (!unknown.isEmpty()) {
      throw new PreflightException(unknown);
    }
  }

  static DriverOptions of(String path, Map<String, ?> options, SourceAccess access) {
    try {
      return new DriverOptions(path, ConfigFactory.parseMap(options), access);
    } catch (ConfigException e) {
      throw new PreflightException(
          path
              + ": connectionProperties must be the Cassandra driver's options, such as basic.request.timeout=30s.");
    }
  }

  /** Some options are lists or maps, and a class of the user's may have options of its own. */
  private boolean isKnown(String option) {
    if (KNOWN.contains(option)) {
      return true;
    }
    String parent = option.substring(0, Math.max(0, option.lastIndexOf('.')));
    if (KNOWN.stream().noneMatch(known -> known.startsWith(parent + "."))) {
      return !parent.isEmpty() && isKnown(parent);
    }
    return given.hasPath(parent + ".class")
        && String.valueOf(given.getAnyRef(parent + ".class"))
            .matches("(?!com\\.datastax\\.).+\\..+");
  }

  String servers() {
    return given.hasPath(BUNDLE)
        ? FileStore.nameOf(read(BUNDLE, given::getString))
        : String.join(",", contactPoints());
  }

  private List<String> contactPoints() {
    return read(
        CONTACT_POINTS,
        name ->
            given.getStringList(name).stream()
                // The driver wants a port, and an IPv6 address without brackets.
                .map(point ->
                    point.matches(".*:\\d+")
                        ? point.replaceAll("[\\[\\]]", "")
                        : point + ":" + PORT)
                .toList());
  }

  /** As it is written: a name in double quotes keeps its letter case. */
  String keyspace() {
    return read(KEYSPACE, given::getString);
  }

  /** Zero when the rows' size is to decide. */
  int pageRows(Settings settings) {
    return Math.max(
        0,
        given.hasPath(PAGE_SIZE)
            ? read(PAGE_SIZE, given::getInt)
            : settings.get(CopySettings.FETCH_SIZE));
  }

  private <T> T read(String option, Function<String, T> getter) {
    if (!given.hasPath(option)) {
      throw new PreflightException(path + ": " + ROOT + "." + option + " is missing. Add it.");
    }
    try {
      return getter.apply(option);
    } catch (ConfigException e) {
      throw new PreflightException(
          HoconFile.place(path, e.origin())
              + ": "
              + option
              + " has a value of the wrong type. See the Cassandra driver's reference.");
    }
  }

  CqlSessionBuilder builder() {
    return builder(this::revealed);
  }

  /** With a shard's user and password. */
  CqlSessionBuilder builder(ShardConfig shard) {
    return builder(() ->
        ConfigFactory.parseMap(
                Map.of(
                    AUTH + ".username",
                    shard.user().get(),
                    AUTH + ".password",
                    shard.password().get()))
            .withFallback(revealed()));
  }

  /** The driver asks again every few minutes, and so learns of a rotated password. */
  private CqlSessionBuilder builder(Supplier<Config> options) {
    requireKnownHost();
    return CqlSession.builder()
        .withConfigLoader(new DefaultDriverConfigLoader(() -> completed(options.get())));
  }

  /** The driver drops names that it cannot resolve, and with none left logs in at 127.0.0.1. */
  private void requireKnownHost() {
    if (given.hasPath(CONTACT_POINTS)
        && !given.hasPath(BUNDLE)
        && contactPoints().stream().noneMatch(DriverOptions::resolves)) {
      throw new OutageException(
          "%s: none of the contact points %s is a known host with a valid port. Check their spelling."
              .formatted(path, contactPoints()),
          null);
    }
  }

  private static boolean resolves(String point) {
    int colon = point.lastIndexOf(':');
    try {
      return !new InetSocketAddress(
              point.substring(0, colon), Integer.parseInt(point.substring(colon + 1)))
          .isUnresolved();
    } catch (IllegalArgumentException badPort) {
      return false;
    }
  }

  private Config revealed() {
    Config revealed = given;
    for (var option : given.entrySet()) {
      if (option.getValue().unwrapped() instanceof String text) {
        String plain =
            option.getKey().matches(".*(username|password)")
                ? access.vault().reveal(text).get()
                : access.staged().redirect(text);
        revealed = revealed.withValue(option.getKey(), ConfigValueFactory.fromAnyRef(plain));
      }
    }
    return revealed;
  }

  private Config completed(Config options) {
    Map<String, Object> implied = new HashMap<>();
    // As in the copy template, credentials and key stores count without their classes.
    // The sections alone do not: the driver's reference file has both, empty.
    if (Stream.of(".username", ".password").map(AUTH::concat).anyMatch(options::hasPath)) {
      implied.put(AUTH + ".class", "PlainTextAuthProvider");
    }
    if (options.hasPath(TLS) && !options.getConfig(TLS).entrySet().isEmpty()) {
      implied.put(TLS + ".class", "DefaultSslEngineFactory");
    }
    implied.put(
        "advanced.metadata.schema.refreshed-keyspaces",
        List.of(Cluster.unquoted(keyspace()), Ascii.toLowerCase(keyspace())));
    // Statements name their keyspace, which may not exist yet.
    Config own = options.withoutPath(KEYSPACE);
    if (own.hasPath(CONTACT_POINTS)) {
      own = own.withValue(CONTACT_POINTS, ConfigValueFactory.fromIterable(contactPoints()));
    }
    return own.withFallback(ConfigFactory.parseMap(implied))
        .withFallback(DEFAULTS)
        .withFallback(DRIVER_DEFAULTS);
  }
}

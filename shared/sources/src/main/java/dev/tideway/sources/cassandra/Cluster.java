package dev.tideway.sources.cassandra;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.auth.AuthenticationException;
import com.datastax.oss.driver.api.core.config.DriverOption;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.servererrors.QueryValidationException;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.AbstractIterator;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.typesafe.config.ConfigException;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.ShardConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One keyspace's session, opened when first used. The driver's failures leave it as Tideway's. */
final class Cluster implements AutoCloseable {
  private static final int MAX_PREPARED = 1000;

  final ShardConfig shard;
  private final Supplier<CqlSessionBuilder> builder;
  private final Cache<String, PreparedStatement> prepared =
      CacheBuilder.newBuilder().maximumSize(MAX_PREPARED).build();
  private volatile @Nullable CqlSession session;
  private volatile String schemaVersion = "";

  Cluster(ShardConfig shard, Supplier<CqlSessionBuilder> builder) {
    this.shard = shard;
    this.builder = builder;
  }

  static String quote(String name) {
    return CqlIdentifier.fromInternal(name).asCql(false);
  }

  static String unquoted(String name) {
    return name.replaceFirst("^\"(.*)\"$", "$1");
  }

  /** The driver's own threads come here too, and must not wait. */
  CqlSession session() {
    CqlSession open = session;
    return open != null ? open : connect();
  }

  private synchronized CqlSession connect() {
    if (session == null) {
      try {
        session = builder.get().build();
      } catch (DriverException e) {
        throw translate("connect to", e);
      } catch (IllegalArgumentException | IllegalStateException | ConfigException e) {
        // The driver's own words leave out which file or password is at fault.
        Throwable root = Throwables.getRootCause(e);
        throw new TidewayException(
            "Cannot connect to %s: %s%s. Check the driver's options."
                .formatted(
                    shard,
                    e.getMessage(),
                    root instanceof IOException || root instanceof GeneralSecurityException
                        ? " (" + root + ")"
                        : ""));
      }
    }
    return session;
  }

  /** Empty when it is not set. */
  String option(DriverOption option) {
    return Strings.nullToEmpty(
        session().getContext().getConfig().getDefaultProfile().getString(option, ""));
  }

  /** As the driver last saw it. */
  KeyspaceMetadata keyspace() {
    var metadata = session().getMetadata();
    return Stream.of(unquoted(shard.database()), Ascii.toLowerCase(shard.database()))
        .flatMap(name -> metadata.getKeyspace(CqlIdentifier.fromInternal(name)).stream())
        .findFirst()
        .orElseThrow(() ->
            new TidewayException(
                "There is no keyspace %s at %s. Check its name, and that the driver's schema metadata is enabled."
                    .formatted(shard.database(), shard.server())));
  }

  void refreshSchema() {
    // First, so that a change during the refresh shows as one.
    String version = askSchemaVersion();
    prepared.invalidateAll();
    await("read the schema of", session().refreshSchemaAsync());
    schemaVersion = version;
  }

  /** The driver hears of a change a second late, or with its schema metadata turned off, never. */
  void refreshSchemaIfChanged() {
    if (!askSchemaVersion().equals(schemaVersion)) {
      refreshSchema();
    }
  }

  private String askSchemaVersion() {
    return ask("SELECT schema_version FROM system.local WHERE key = 'local'").stream()
        .flatMap(List::stream)
        .map(row -> String.valueOf(row.getUuid(0)))
        .collect(joining());
  }

  /** With its keyspace, and quoted. */
  String table(String name) {
    return keyspace().getName().asCql(false) + "." + quote(name);
  }

  BoundStatement bind(String cql, List<@Nullable ByteBuffer> values) {
    var bound = prepare(cql).boundStatementBuilder();
    for (int i = 0; i < values.size(); i++) {
      bound = bound.setBytesUnsafe(i, values.get(i));
    }
    return bound.build();
  }

  PreparedStatement prepare(String cql) {
    PreparedStatement statement = prepared.getIfPresent(cql);
    if (statement == null) {
      statement = await("prepare a statement on", session().prepareAsync(cql));
      prepared.put(cql, statement);
    }
    return statement;
  }

  CompletionStage<AsyncResultSet> start(Statement<?> statement) {
    return session().executeAsync(statement);
  }

  @CanIgnoreReturnValue
  AsyncResultSet execute(String doing, Statement<?> statement) {
    return await(doing, start(statement));
  }

  /** For small results. */
  @CanIgnoreReturnValue
  List<Row> query(String cql, Object... values) {
    try {
      return session().execute(cql, values).all();
    } catch (DriverException e) {
      throw translate("query", e);
    }
  }

  /** Empty when the server does not offer it, or not to this user. */
  Optional<List<Row>> ask(String cql, Object... values) {
    try {
      return Optional.of(query(cql, values));
    } catch (TidewayException e) {
      if (e.getCause() instanceof QueryValidationException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @CanIgnoreReturnValue
  <T> T await(String doing, CompletionStage<T> request) {
    try {
      return Threads.join(request.toCompletableFuture());
    } catch (DriverException e) {
      throw translate(doing, e);
    }
  }

  /** The answer to each item's request, in order, with at most {@code window} on their way. */
  <T, R> Iterator<R> answers(
      String doing, Collection<T> items, int window, Function<T, CompletionStage<R>> start) {
    Iterator<T> waiting = items.iterator();
    Deque<CompletionStage<R>> started = new ArrayDeque<>();
    return new AbstractIterator<>() {
      @Override
      protected @Nullable R computeNext() {
        while (started.size() < window && waiting.hasNext()) {
          started.add(start.apply(waiting.next()));
        }
        return started.isEmpty() ? endOfData() : await(doing, started.remove());
      }
    };
  }

  private TidewayException translate(String doing, DriverException failure) {
    Throwable cause =
        failure instanceof AllNodesFailedException all
            ? all.getAllErrors().values().stream().flatMap(List::stream).findFirst().orElse(failure)
            : failure;
    String message =
        "Cannot %s %s: %s."
            .formatted(
                doing,
                shard,
                CharMatcher.is('.')
                    .trimTrailingFrom(String.valueOf(Throwables.getRootCause(cause).getMessage())));
    if (cause instanceof AuthenticationException) {
      return new TidewayException(message + " Check the user and the password.", failure);
    }
    return cause instanceof QueryValidationException
        ? new TidewayException(message, failure)
        : new OutageException(message, failure);
  }

  @Override
  public synchronized void close() {
    if (session != null) {
      session.close();
      session = null;
    }
  }
}

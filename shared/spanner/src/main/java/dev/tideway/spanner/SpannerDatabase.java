package dev.tideway.spanner;

import com.google.api.gax.grpc.GrpcCallContext;
import com.google.api.gax.rpc.ApiException;
import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Durations;
import com.google.spanner.v1.BeginTransactionRequest;
import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.Mutation;
import com.google.spanner.v1.RequestOptions;
import com.google.spanner.v1.RollbackRequest;
import com.google.spanner.v1.TransactionOptions;
import com.google.spanner.v1.TransactionSelector;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Spanner database. It throws {@link OutageException} when time may cure a failure, and {@link
 * SpannerException} when it will not.
 */
public final class SpannerDatabase {
  /** Replication leaves out transactions whose tag starts with this, as the templates do. */
  public static final String FORWARD_TAG_PREFIX = "txBy=";

  private static final Logger LOG = LoggerFactory.getLogger(SpannerDatabase.class);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration READ_PATIENCE = Duration.ofSeconds(4);
  private static final TransactionOptions READ_WRITE =
      TransactionOptions.newBuilder()
          .setReadWrite(TransactionOptions.ReadWrite.getDefaultInstance())
          .setExcludeTxnFromChangeStreams(true)
          .build();
  private static final TransactionOptions STRONG =
      TransactionOptions.newBuilder()
          .setReadOnly(
              TransactionOptions.ReadOnly.newBuilder().setStrong(true).setReturnReadTimestamp(true))
          .build();

  private final SpannerEndpoint endpoint;
  private final String path;
  private final Sessions sessions;
  private final Supplier<Dialect> dialect = Suppliers.memoize(this::readDialect);

  /** The body of a read-write transaction: it reads, and adds to the mutations to commit. */
  public interface Work<R> {
    R run(Reads reads, List<Mutation> mutations);
  }

  SpannerDatabase(SpannerEndpoint endpoint, String path) {
    this.endpoint = endpoint;
    this.path = path;
    this.sessions = new Sessions(endpoint, path);
  }

  public String path() {
    return path;
  }

  public Dialect dialect() {
    return dialect.get();
  }

  private Dialect readDialect() {
    var rows =
        read(reads ->
            reads.query(
                new Query(
                    "SELECT option_value FROM information_schema.database_options WHERE option_name = 'database_dialect'")));
    return rows.contains(List.of("POSTGRESQL")) ? Dialect.POSTGRESQL : Dialect.GOOGLE_SQL;
  }

  /** Spanner's own clock: no later commit gets a timestamp at or below this one. */
  public Instant now() {
    return read(reads -> {
      RowStream rows = reads.stream(new Query("SELECT 1"));
      rows.drain();
      return rows.readTime();
    });
  }

  /** Each read sees the latest data. The work may run more than once. */
  @CanIgnoreReturnValue
  public <R> R read(Function<Reads, R> work) {
    return singleUse(STRONG, work);
  }

  /** All reads see the data as of one time. */
  public <R> R readAt(Instant time, Function<Reads, R> work) {
    var at = Timestamp.newBuilder().setSeconds(time.getEpochSecond()).setNanos(time.getNano());
    return singleUse(
        TransactionOptions.newBuilder()
            .setReadOnly(TransactionOptions.ReadOnly.newBuilder().setReadTimestamp(at))
            .build(),
        work);
  }

  private <R> R singleUse(TransactionOptions options, Function<Reads, R> work) {
    var selector = TransactionSelector.newBuilder().setSingleUse(options).build();
    return retrying(
        READ_PATIENCE, left -> work.apply(new Reads(this, sessions.shared(), selector)));
  }

  /**
   * Commits without reading, in one round trip. It may be applied twice, but not after {@code
   * limit} has passed.
   *
   * @param delay how long Spanner may hold the commit to batch it
   */
  public void commit(List<Mutation> mutations, Duration limit, Optional<Duration> delay) {
    var request = commitRequest(mutations).setSingleUseTransaction(READ_WRITE);
    delay.ifPresent(held -> request.setMaxCommitDelay(Durations.fromMillis(held.toMillis())));
    retrying(
        limit,
        left ->
            endpoint
                .stub()
                .commitCallable()
                .call(request.setSession(sessions.shared()).build(), within(left.get())));
  }

  /**
   * A serializable transaction. The work may run more than once; it does not commit after {@code
   * limit} has passed.
   */
  @CanIgnoreReturnValue
  public <R> R transact(Duration limit, Work<R> work) {
    return readWrite(limit, work, true);
  }

  /** A read-write transaction that is rolled back, to see what Spanner makes of some DML. */
  @CanIgnoreReturnValue
  public <R> R rehearse(Duration limit, Function<Reads, R> work) {
    return readWrite(limit, (reads, _) -> work.apply(reads), false);
  }

  private <R> R readWrite(Duration limit, Work<R> work, boolean commits) {
    return retrying(
        limit,
        left -> {
          Sessions.Held session = sessions.borrow();
          var begin =
              BeginTransactionRequest.newBuilder()
                  .setSession(session.name())
                  .setOptions(READ_WRITE)
                  .setRequestOptions(tagged())
                  .build();
          ByteString id =
              endpoint.stub().beginTransactionCallable().call(begin, within(left.get())).getId();
          try {
            List<Mutation> mutations = new ArrayList<>();
            R result =
                work.run(
                    new Reads(
                        this, session.name(), TransactionSelector.newBuilder().setId(id).build()),
                    mutations);
            if (!commits) {
              rollBack(session.name(), id);
              return result;
            }
            endpoint
                .stub()
                .commitCallable()
                .call(
                    commitRequest(mutations)
                        .setSession(session.name())
                        .setTransactionId(id)
                        .build(),
                    within(left.get()));
            return result;
          } catch (RuntimeException e) {
            rollBack(session.name(), id);
            throw e;
          } finally {
            sessions.giveBack(session);
          }
        });
  }

  private void rollBack(String session, ByteString id) {
    try {
      endpoint
          .stub()
          .rollbackCallable()
          .call(
              RollbackRequest.newBuilder().setSession(session).setTransactionId(id).build(),
              within(READ_PATIENCE));
    } catch (RuntimeException e) {
      // Spanner drops an abandoned transaction by itself.
      LOG.debug("Cannot roll back a transaction on {}", path, e);
    }
  }

  private CommitRequest.Builder commitRequest(List<Mutation> mutations) {
    return CommitRequest.newBuilder().addAllMutations(mutations).setRequestOptions(tagged());
  }

  /** Runs an attempt, which can ask for the time left, until it succeeds or the time is up. */
  @CanIgnoreReturnValue
  private <R> R retrying(Duration limit, Function<Supplier<Duration>, R> attempt) {
    Stopwatch spent = Stopwatch.createStarted();
    RetryPolicy<R> policy =
        RetryPolicy.<R>builder()
            .handle(OutageException.class)
            .withBackoff(Duration.ofMillis(10), Duration.ofMillis(500))
            .withJitter(0.5)
            .withMaxAttempts(-1)
            .abortOn(failure ->
                spent.elapsed().compareTo(limit) >= 0 || Thread.currentThread().isInterrupted())
            .build();
    try {
      return Failsafe.with(policy)
          .get(() -> {
            try {
              return attempt.apply(() -> limit.minus(spent.elapsed()));
            } catch (ApiException e) {
              throw translate(e);
            }
          });
    } catch (FailsafeException e) {
      throw e.getCause() instanceof InterruptedException stop
          ? TidewayException.interrupted(stop)
          : e;
    }
  }

  static GrpcCallContext within(Duration timeout) {
    // The client takes a timeout of zero for none at all.
    if (timeout.toMillis() <= 0) {
      throw new OutageException("Spanner did not complete a request in time.", null);
    }
    return GrpcCallContext.createDefault()
        .withTimeoutDuration(Collections.min(List.of(timeout, CALL_TIMEOUT)));
  }

  TidewayException translate(ApiException e) {
    if (SpannerErrors.isLostSession(e)) {
      sessions.forgetAll();
    }
    return SpannerErrors.translate(e, path, endpoint.address());
  }

  SpannerEndpoint endpoint() {
    return endpoint;
  }

  RequestOptions requestOptions() {
    return RequestOptions.newBuilder().setPriority(endpoint.priority()).build();
  }

  private RequestOptions tagged() {
    return requestOptions().toBuilder().setTransactionTag(FORWARD_TAG_PREFIX + "tideway").build();
  }

  public boolean hasRows(String table) {
    Query any = new Query("SELECT 1 FROM " + dialect().quote(table) + " LIMIT 1");
    return !read(reads -> reads.query(any)).isEmpty();
  }

  /** Those of some tables that are not empty. */
  public Set<String> withRows(Collection<String> tables) {
    return Threads.mapInParallel(tables, table -> Optional.of(table).filter(this::hasRows)).stream()
        .flatMap(Optional::stream)
        .collect(Collectors.toSet());
  }
}

package dev.tideway.spanner;

import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode;
import com.google.common.base.Stopwatch;
import com.google.spanner.v1.CreateSessionRequest;
import com.google.spanner.v1.Session;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * A database's sessions: one multiplexed for all single-use work, and ordinary ones for
 * transactions.
 */
final class Sessions {
  /**
   * Spanner deletes an ordinary session after an idle hour, and a multiplexed one after 28 days.
   */
  private static final Duration MAX_AGE = Duration.ofMinutes(50);

  private static final Duration CREATE_TIMEOUT = Duration.ofSeconds(11);

  record Held(String name, Stopwatch age) {
    boolean isFresh() {
      return age.elapsed().compareTo(MAX_AGE) < 0;
    }
  }

  private final SpannerEndpoint endpoint;
  private final String database;
  private final Deque<Held> idle = new ConcurrentLinkedDeque<>();
  private @Nullable Held shared;

  Sessions(SpannerEndpoint endpoint, String database) {
    this.endpoint = endpoint;
    this.database = database;
  }

  synchronized String shared() {
    if (shared == null || !shared.isFresh()) {
      shared = create(true);
    }
    return shared.name();
  }

  Held borrow() {
    for (Held held = idle.pollFirst(); held != null; held = idle.pollFirst()) {
      if (held.isFresh()) {
        return held;
      }
    }
    return create(false);
  }

  void giveBack(Held held) {
    idle.addFirst(held);
  }

  synchronized void forgetAll() {
    shared = null;
    idle.clear();
  }

  private Held create(boolean multiplexed) {
    var request =
        CreateSessionRequest.newBuilder()
            .setDatabase(database)
            .setSession(Session.newBuilder().setMultiplexed(multiplexed))
            .build();
    try {
      return new Held(
          endpoint
              .stub()
              .createSessionCallable()
              .call(request, SpannerDatabase.within(CREATE_TIMEOUT))
              .getName(),
          Stopwatch.createStarted());
    } catch (ApiException e) {
      throw e.getStatusCode().getCode() == StatusCode.Code.NOT_FOUND
          ? SpannerErrors.missingDatabase(database)
          : e;
    }
  }
}

package dev.tideway.gcp;

import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.DeadlineExceededException;
import com.google.cloud.pubsub.v1.stub.SubscriberStub;
import com.google.cloud.pubsub.v1.stub.SubscriberStubSettings;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.ReceivedMessage;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks for retry/ to be tried: every so often, and when the user's subscription tells of a new
 * file.
 */
public final class RetryTriggers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RetryTriggers.class);
  private static final Duration PULL_PAUSE = Duration.ofSeconds(1);

  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(2, Threads.named("retry"));
  private final Consumer<ReplayRequest> replay;
  private final Consumer<String> troubles;
  private final Optional<SubscriberStub> subscriber;
  private volatile String lastTrouble = "";

  public RetryTriggers(
      Settings settings,
      Map<String, String> environment,
      Consumer<ReplayRequest> replay,
      Consumer<String> troubles) {
    this.replay = replay;
    this.troubles = troubles;
    Optional<String> subscription = settings.find(ReplicateSettings.NOTIFICATIONS);
    this.subscriber = subscription.map(_ -> connect(environment));
    repeat(
        settings.get(ReplicateSettings.RETRY_INTERVAL), () -> replay.accept(ReplayRequest.RETRY));
    subscription.ifPresent(name -> repeat(PULL_PAUSE, () -> pull(subscriber.orElseThrow(), name)));
  }

  private static SubscriberStub connect(Map<String, String> environment) {
    SubscriberStubSettings.Builder settings = SubscriberStubSettings.newBuilder();
    Clients.useEmulator(environment, PubSubPublisher.EMULATOR_VARIABLE, settings);
    return Clients.open("Pub/Sub", () -> settings.build().createStub());
  }

  private void repeat(Duration pause, Runnable work) {
    var _ =
        threads.scheduleWithFixedDelay(
            () -> {
              try {
                work.run();
              } catch (RuntimeException e) {
                // The letters stay where they are, and the timer comes round again.
                LOG.debug("Cannot retry", e);
                String trouble =
                    "Cannot try the letters in retry/ now. " + TidewayException.describe(e);
                if (!threads.isShutdown() && !trouble.equals(lastTrouble)) {
                  troubles.accept(trouble);
                }
                lastTrouble = trouble;
              }
            },
            pause.toMillis(),
            pause.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  private void pull(SubscriberStub stub, String subscription) {
    try {
      for (ReceivedMessage received :
          stub.pullCallable()
              .call(
                  PullRequest.newBuilder()
                      .setSubscription(subscription)
                      .setMaxMessages(100)
                      .build())
              .getReceivedMessagesList()) {
        var request = new ReplayRequest("", received.getMessage().getAttributesMap());
        if (request.isNotification()) {
          replay.accept(request);
        }
        stub.acknowledgeCallable()
            .call(
                AcknowledgeRequest.newBuilder()
                    .setSubscription(subscription)
                    .addAckIds(received.getAckId())
                    .build());
      }
    } catch (DeadlineExceededException nothingCame) {
      LOG.trace("No notification");
    } catch (ApiException e) {
      throw new OutageException(
          "Cannot pull from "
              + subscription
              + " ("
              + e.getStatusCode().getCode()
              + "). Check dlqGcsPubSubSubscription.",
          e);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    subscriber.ifPresent(SubscriberStub::shutdownNow);
  }
}

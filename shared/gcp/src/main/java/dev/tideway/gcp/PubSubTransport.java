package dev.tideway.gcp;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.rpc.ApiException;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.protobuf.ByteString;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.replicate.Batch;
import dev.tideway.replicate.BatchMessages;
import dev.tideway.replicate.BatchTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Publishes each shard's batches to its own topic, under one ordering key.
 *
 * <p>The poller has one batch in flight per shard, which keeps their order. So this uses the
 * client's plain publish call, with one connection for all topics and a deadline: its ordering
 * publisher retries without end, and would hang through an outage.
 */
public final class PubSubTransport implements BatchTransport, AutoCloseable {
  public static final String EMULATOR_VARIABLE = "PUBSUB_EMULATOR_HOST";

  private static final String ORDERING_KEY = "batches";
  private static final Duration RETRY_TIME = Duration.ofSeconds(30);
  private static final int THREADS = 32;

  private final PublisherStub publisher;
  private final ShardTopics topics;
  private final BatchMessages messages;
  private final ExecutorService senders =
      Executors.newFixedThreadPool(THREADS, Threads.named("publish"));

  /** Order holds only within a region, so a deployment gives a regional {@code endpoint}. */
  public PubSubTransport(
      Map<String, String> environment,
      Optional<String> endpoint,
      ShardTopics topics,
      BatchMessages messages) {
    this.topics = topics;
    this.messages = messages;
    PublisherStubSettings.Builder settings = PublisherStubSettings.newBuilder();
    settings
        .publishSettings()
        .setRetrySettings(
            settings.publishSettings().getRetrySettings().toBuilder()
                .setTotalTimeoutDuration(RETRY_TIME)
                .build());
    settings
        .publishSettings()
        .setBatchingSettings(
            settings.publishSettings().getBatchingSettings().toBuilder()
                .setIsEnabled(false)
                .build());
    endpoint.ifPresent(settings::setEndpoint);
    EmulatorChannel.named(environment, EMULATOR_VARIABLE)
        .ifPresent(
            emulator -> {
              settings.setTransportChannelProvider(emulator.provider());
              settings.setCredentialsProvider(NoCredentialsProvider.create());
            });
    try {
      this.publisher = settings.build().createStub();
    } catch (IOException e) {
      throw new TidewayException("Cannot sign in to Pub/Sub: " + e.getMessage(), e);
    }
  }

  @Override
  public CompletableFuture<?> publish(Batch batch) {
    return CompletableFuture.runAsync(() -> send(batch), senders);
  }

  private void send(Batch batch) {
    String topic = topics.of(batch.shard());
    PubsubMessage message =
        PubsubMessage.newBuilder()
            .setOrderingKey(ORDERING_KEY)
            .setData(ByteString.copyFrom(messages.encode(batch)))
            .build();
    try {
      publisher
          .publishCallable()
          .call(PublishRequest.newBuilder().setTopic(topic).addMessages(message).build());
    } catch (ApiException e) {
      throw new OutageException("Cannot publish to " + topic + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    senders.shutdownNow();
    publisher.shutdownNow();
  }
}

package dev.tideway.gcp;

import com.google.protobuf.ByteString;
import com.google.pubsub.v1.PubsubMessage;
import dev.tideway.core.Threads;
import dev.tideway.replicate.Batch;
import dev.tideway.replicate.BatchMessages;
import dev.tideway.replicate.BatchTransport;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Publishes each shard's batches to its own topic, under one ordering key. The poller has one in
 * flight per shard, which keeps their order.
 */
public final class PubSubTransport implements BatchTransport {
  private static final String ORDERING_KEY = "batches";
  private static final int THREADS = 32;

  private final PubSubPublisher publisher;
  private final ShardTopics topics;
  private final BatchMessages messages;
  private final ExecutorService senders =
      Executors.newFixedThreadPool(THREADS, Threads.named("publish"));

  public PubSubTransport(PubSubPublisher publisher, ShardTopics topics, BatchMessages messages) {
    this.publisher = publisher;
    this.topics = topics;
    this.messages = messages;
  }

  @Override
  public CompletableFuture<?> publish(Batch batch) {
    return CompletableFuture.runAsync(
        () ->
            publisher.publish(
                topics.of(batch.shard()),
                PubsubMessage.newBuilder()
                    .setOrderingKey(ORDERING_KEY)
                    .setData(ByteString.copyFrom(messages.encode(batch)))
                    .build()),
        senders);
  }
}

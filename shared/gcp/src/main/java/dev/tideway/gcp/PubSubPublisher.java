package dev.tideway.gcp;

import com.google.api.gax.rpc.ApiException;
import com.google.cloud.pubsub.v1.stub.PublisherStub;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import com.google.protobuf.ByteString;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PubsubMessage;
import dev.tideway.core.OutageException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * The client's plain publish call, with one connection for all topics and a deadline. Its ordering
 * publisher retries without end, and would hang through an outage.
 */
public final class PubSubPublisher {
  public static final String EMULATOR_VARIABLE = "PUBSUB_EMULATOR_HOST";

  private static final Duration RETRY_TIME = Duration.ofSeconds(30);

  private final PublisherStub stub;

  /** Order holds only within a region, so a deployment gives a regional {@code endpoint}. */
  public PubSubPublisher(Map<String, String> environment, Optional<String> endpoint) {
    PublisherStubSettings.Builder settings = PublisherStubSettings.newBuilder();
    var call = settings.publishSettings();
    call.setRetrySettings(
        call.getRetrySettings().toBuilder().setTotalTimeoutDuration(RETRY_TIME).build());
    call.setBatchingSettings(call.getBatchingSettings().toBuilder().setIsEnabled(false).build());
    endpoint.ifPresent(settings::setEndpoint);
    Clients.useEmulator(environment, EMULATOR_VARIABLE, settings);
    this.stub = Clients.open("Pub/Sub", () -> settings.build().createStub());
  }

  public void publish(String topic, ReplayRequest request) {
    publish(
        topic,
        PubsubMessage.newBuilder()
            .setData(ByteString.copyFromUtf8(request.text()))
            .putAllAttributes(request.attributes())
            .build());
  }

  void publish(String topic, PubsubMessage message) {
    try {
      stub.publishCallable()
          .call(PublishRequest.newBuilder().setTopic(topic).addMessages(message).build());
    } catch (ApiException e) {
      throw new OutageException("Cannot publish to " + topic + ": " + e.getMessage(), e);
    }
  }
}

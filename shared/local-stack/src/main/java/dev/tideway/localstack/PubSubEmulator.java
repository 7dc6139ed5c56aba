package dev.tideway.localstack;

import com.google.common.io.MoreFiles;
import com.google.protobuf.ByteString;
import com.google.pubsub.v1.DeleteSubscriptionRequest;
import com.google.pubsub.v1.ModifyPushConfigRequest;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PublisherGrpc;
import com.google.pubsub.v1.PubsubMessage;
import com.google.pubsub.v1.PushConfig;
import com.google.pubsub.v1.SubscriberGrpc;
import com.google.pubsub.v1.Subscription;
import com.google.pubsub.v1.Topic;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Unchecked;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The gcloud SDK's Pub/Sub emulator. */
public final class PubSubEmulator {
  private static final int ACK_DEADLINE_SECONDS = 600;

  private final String host;

  private PubSubEmulator(String host) {
    this.host = host;
  }

  /** An emulator that somebody else runs, at {@code host:port}. */
  public static PubSubEmulator at(String host) {
    if (!host.matches("[^/]+:\\d{1,5}")) {
      throw new LocalStackException(
          "The Pub/Sub emulator's address must be host:port, not " + host);
    }
    return new PubSubEmulator(host);
  }

  static PubSubEmulator start(Supervisor supervisor) {
    Machine machine = supervisor.machine();
    Path jar =
        machine
            .cloudSdk()
            .map(sdk -> sdk.resolve("platform/pubsub-emulator/lib"))
            .filter(Files::isDirectory)
            .flatMap(PubSubEmulator::jarIn)
            .orElseThrow(
                () -> machine.missingSdkComponent("The Pub/Sub emulator", "pubsub-emulator"));
    int port = Loopback.freePort();
    supervisor
        .start(
            Command.java("Pub/Sub emulator", supervisor.newFolder("pubsub"))
                .unverified()
                .with("-jar", jar, "--host=" + Loopback.HOST, "--port=" + port)
                .stoppedBy(Command.Signal.KILL))
        .awaitPort(port);
    return new PubSubEmulator(Loopback.hostAndPort(port));
  }

  private static Optional<Path> jarIn(Path folder) {
    return Unchecked.get("list " + folder, () -> MoreFiles.listFiles(folder)).stream()
        .filter(file -> file.toString().endsWith(".jar"))
        .findFirst();
  }

  /** In the form of {@code PUBSUB_EMULATOR_HOST}. */
  public String host() {
    return host;
  }

  /** Does nothing when the topic exists. */
  public void createTopic(String topicPath) {
    Topic topic = Topic.newBuilder().setName(topicPath).build();
    Rpc.call(
        host,
        "create " + topicPath,
        channel ->
            Rpc.createIfAbsent(() -> PublisherGrpc.newBlockingStub(channel).createTopic(topic)));
  }

  /** Creates an ordered subscription, or points the existing one at the endpoint. */
  public void createPushSubscription(String subscriptionPath, String topicPath, URI endpoint) {
    PushConfig push = PushConfig.newBuilder().setPushEndpoint(endpoint.toString()).build();
    Subscription subscription =
        Subscription.newBuilder()
            .setName(subscriptionPath)
            .setTopic(topicPath)
            .setPushConfig(push)
            .setEnableMessageOrdering(true)
            .setAckDeadlineSeconds(ACK_DEADLINE_SECONDS)
            .build();
    Rpc.call(
        host,
        "create " + subscriptionPath,
        channel -> {
          var subscriber = SubscriberGrpc.newBlockingStub(channel);
          if (!Rpc.createIfAbsent(() -> subscriber.createSubscription(subscription))) {
            subscriber.modifyPushConfig(
                ModifyPushConfigRequest.newBuilder()
                    .setSubscription(subscriptionPath)
                    .setPushConfig(push)
                    .build());
          }
        });
  }

  public void deleteSubscription(String subscriptionPath) {
    DeleteSubscriptionRequest request =
        DeleteSubscriptionRequest.newBuilder().setSubscription(subscriptionPath).build();
    Rpc.call(
        host,
        "delete " + subscriptionPath,
        channel -> SubscriberGrpc.newBlockingStub(channel).deleteSubscription(request));
  }

  /** Publishes one message without an ordering key. Too slow for bulk. */
  public void publish(String topicPath, byte[] data, Map<String, String> attributes) {
    PublishRequest request =
        PublishRequest.newBuilder()
            .setTopic(topicPath)
            .addMessages(
                PubsubMessage.newBuilder()
                    .setData(ByteString.copyFrom(data))
                    .putAllAttributes(attributes))
            .build();
    Rpc.call(
        host,
        "publish to " + topicPath,
        channel -> PublisherGrpc.newBlockingStub(channel).publish(request));
  }
}

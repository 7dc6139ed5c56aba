package dev.tideway.localstack.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tideway.localstack.PubSubEmulator;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** A bucket's notification configuration. */
record Notification(int id, String prefix, PubSubEmulator pubsub, String topicPath) {

  void publish(String eventType, StoredObject object, Map<String, String> moreAttributes) {
    if (!object.name().startsWith(prefix)) {
      return;
    }
    String bucket = object.field("bucket");
    Map<String, String> attributes = new HashMap<>(moreAttributes);
    attributes.put(
        "notificationConfig", "projects/_/buckets/" + bucket + "/notificationConfigs/" + id);
    attributes.put("eventType", eventType);
    attributes.put("payloadFormat", "JSON_API_V1");
    attributes.put("bucketId", bucket);
    attributes.put("objectId", object.name());
    attributes.put("objectGeneration", object.field("generation"));
    attributes.put("eventTime", Instant.now().toString());
    pubsub.publish(topicPath, object.resource().toString().getBytes(UTF_8), attributes);
  }
}

package dev.tideway.localstack.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.UnsignedBytes;
import dev.tideway.localstack.PubSubEmulator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** A bucket without versioning. Checking a precondition and acting on it is one atomic step. */
final class Bucket {
  private static final int MAX_NAME_BYTES = 1024;
  private static final Comparator<String> LISTING_ORDER =
      Comparator.comparing(name -> name.getBytes(UTF_8), UnsignedBytes.lexicographicalComparator());

  private final String bucketName;
  private final NavigableMap<String, StoredObject> objects = new TreeMap<>(LISTING_ORDER);
  private final List<Notification> notifications = new ArrayList<>();

  // Real generations are this large, too large for an int or a float.
  private long lastGeneration = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());

  Bucket(String bucketName) {
    this.bucketName = bucketName;
  }

  synchronized void addNotification(String prefix, PubSubEmulator pubsub, String topicPath) {
    notifications.add(new Notification(notifications.size() + 1, prefix, pubsub, topicPath));
  }

  synchronized StoredObject put(
      String name, byte[] content, ObjectNode metadata, OptionalLong ifGenerationMatch) {
    if (name.getBytes(UTF_8).length > MAX_NAME_BYTES || name.matches("(?s)\\.{0,2}|.*[\r\n].*")) {
      throw Refusal.invalid("The object name is not valid: " + name);
    }
    StoredObject replaced = objects.get(name);
    requireMatch(replaced, ifGenerationMatch);
    StoredObject created = StoredObject.of(bucketName, name, ++lastGeneration, content, metadata);
    objects.put(name, created);
    if (replaced == null) {
      announce("OBJECT_FINALIZE", created, Map.of());
    } else {
      announce(
          "OBJECT_FINALIZE", created, Map.of("overwroteGeneration", replaced.field("generation")));
      announce(
          "OBJECT_DELETE",
          replaced,
          Map.of("overwrittenByGeneration", created.field("generation")));
    }
    return created;
  }

  synchronized StoredObject get(
      String name, OptionalLong generation, OptionalLong ifGenerationMatch) {
    StoredObject object = objects.get(name);
    if (object == null || generation.orElse(object.generation()) != object.generation()) {
      throw Refusal.notFound("No such object: " + bucketName + "/" + name);
    }
    requireMatch(object, ifGenerationMatch);
    return object;
  }

  synchronized void delete(String name, OptionalLong generation, OptionalLong ifGenerationMatch) {
    StoredObject object = get(name, generation, ifGenerationMatch);
    objects.remove(name);
    announce("OBJECT_DELETE", object, Map.of());
  }

  synchronized List<StoredObject> list(String prefix, String after, int limit) {
    return objects.tailMap(after, false).values().stream()
        .filter(object -> object.name().startsWith(prefix))
        .limit(limit)
        .toList();
  }

  /** Generation 0 stands for "absent". */
  private static void requireMatch(@Nullable StoredObject object, OptionalLong expected) {
    long actual = object == null ? 0 : object.generation();
    if (expected.orElse(actual) != actual) {
      throw new Refusal(
          412, "conditionNotMet", "The generation is " + actual + ", not " + expected.getAsLong());
    }
  }

  private void announce(String eventType, StoredObject object, Map<String, String> attributes) {
    notifications.forEach(notification -> notification.publish(eventType, object, attributes));
  }
}

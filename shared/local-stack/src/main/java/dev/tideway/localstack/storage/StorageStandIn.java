package dev.tideway.localstack.storage;

import com.sun.net.httpserver.HttpServer;
import dev.tideway.localstack.LocalStackException;
import dev.tideway.localstack.PubSubEmulator;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Threads;
import dev.tideway.localstack.internal.Unchecked;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Serves, from memory, the object calls of Cloud Storage's JSON API. It refuses others with 501.
 */
public final class StorageStandIn implements AutoCloseable {
  private static final int THREADS = 8;

  private final Map<String, Bucket> buckets = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      Executors.newFixedThreadPool(THREADS, Threads.daemons("storage-stand-in"));
  private final HttpServer server;

  public StorageStandIn() {
    // Otherwise Nagle's algorithm adds 40 ms to each reply. The JDK has no per-server setting.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    server =
        Unchecked.get(
            "start the Cloud Storage stand-in", () -> HttpServer.create(Loopback.address(0), 0));
    server.createContext("/", new JsonApi(buckets));
    server.setExecutor(threads);
    server.start();
  }

  /** The URL for {@code StorageOptions.Builder.setHost}. */
  public String host() {
    return "http://" + Loopback.hostAndPort(server.getAddress().getPort());
  }

  /** Does nothing when the bucket exists. */
  public void createBucket(String bucket) {
    buckets.computeIfAbsent(bucket, Bucket::new);
  }

  /** Writes an object as an upload would, notifications included. */
  public void put(String bucket, String name, byte[] content) {
    bucket(bucket)
        .put(name, content.clone(), JsonNodeFactory.instance.objectNode(), OptionalLong.empty());
  }

  /** A snapshot, in the order of a listing. */
  public Map<String, byte[]> objects(String bucket) {
    Map<String, byte[]> contents = new LinkedHashMap<>();
    bucket(bucket)
        .list("", "", Integer.MAX_VALUE)
        .forEach(object -> contents.put(object.name(), object.content().toByteArray()));
    return contents;
  }

  /** From now on, publishes OBJECT_FINALIZE and OBJECT_DELETE for names with the prefix. */
  public void notify(String bucket, String prefix, PubSubEmulator pubsub, String topicPath) {
    bucket(bucket).addNotification(prefix, pubsub, topicPath);
  }

  private Bucket bucket(String name) {
    Bucket bucket = buckets.get(name);
    if (bucket == null) {
      throw new LocalStackException("There is no bucket " + name + "; call createBucket first");
    }
    return bucket;
  }

  @Override
  public void close() {
    server.stop(0);
    Threads.stop(threads);
  }
}

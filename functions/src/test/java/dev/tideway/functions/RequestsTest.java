package dev.tideway.functions;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.functions.HttpFunction;
import com.sun.net.httpserver.HttpServer;
import dev.tideway.core.Json;
import dev.tideway.core.Names;
import dev.tideway.gcp.CloudTaskQueue;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a request may make a function do. One server stands for every service, and has nothing. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RequestsTest {
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final HttpServer services =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Map<String, HttpFunction> functions;

  RequestsTest() throws IOException {
    services.createContext(
        "/",
        exchange -> {
          try (exchange) {
            asked.add(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(404, -1);
          }
        });
    services.start();
    String host = "127.0.0.1:" + services.getAddress().getPort();
    Map<String, String> settings =
        Map.of(
            "projectId",
            "p",
            "instanceId",
            "main",
            "databaseId",
            "shop",
            "sourceConfigURL",
            "jdbc:postgresql://" + host + "/shop",
            "outputDirectory",
            "gs://data");
    Deployment deployment =
        new Deployment(
            Map.ofEntries(
                Map.entry(Deployment.SETTINGS, Json.write(settings)),
                Map.entry(Deployment.QUEUE, "projects/p/locations/l/queues/q"),
                Map.entry(Deployment.COPY_URL, "http://" + host),
                Map.entry(CloudTaskQueue.EMULATOR_VARIABLE, host),
                Map.entry("SPANNER_EMULATOR_HOST", host),
                Map.entry("STORAGE_EMULATOR_HOST", host),
                Map.entry("K_SERVICE", "tideway")));
    functions =
        Map.of(
            "control", new ControlFunction(deployment),
            "copy", new CopyFunction(deployment),
            "writer", new WriterFunction(deployment),
            "replay", new ReplayFunction(deployment));
  }

  @BeforeEach
  void forget() {
    asked.clear();
  }

  @AfterAll
  void stop() {
    services.stop(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          control | 400 | Cannot read               | {"step": "plan"
          control | 400 | found null                | null
          control | 400 | lacks step                | {}
          control | 400 | step must be              | {"step": "drop"}
          control | 400 | 16 hex digits             | {"step": "finish", "run": "../../other"}
          control | 400 | 16 hex digits             | {"step": "advance", "run": "runs"}
          control | 400 | must be a JSON object     | {"step": "plan", "settings": "include file(x)"}
          control | 400 | list of single values     | {"step": "plan", "settings": {"tables": [["a"]]}}
          control | 400 | not '${K_SERVICE}'        | {"step": "plan", "settings": {"databaseId": "${K_SERVICE}"}}
          control | 400 | databaseId must be        | {"step": "plan", "settings": {"databaseId": "../other"}}
          control | 400 | or a local path           | {"step": "plan", "settings": {"transformationJarPath": "http://localhost/a.jar"}}
          control | 400 | keeps its state in        | {"step": "plan", "settings": {"metadataDatabase": "other"}}
          control | 400 | in plain text             | {"step": "plan", "settings": {"password": "hunter2"}}
          control | 400 | in plain text             | {"step": "plan", "settings": {"sourceConfigURL": "jdbc:mysql://u:hunter2@localhost/d"}}
          control | 400 | outputDirectory must be a | {"step": "plan", "settings": {"outputDirectory": "out"}}
          control | 400 | gcsOutputDirectory must   | {"step": "plan", "settings": {"gcsOutputDirectory": "avro"}}
          copy    | 400 | lacks ranges              | {"run": "0123456789abcdef", "settings": {"sessionFilePath": "gs://other/a"}}
          copy    | 400 | lacks a range             | {"run": "0123456789abcdef", "ranges": [null]}
          copy    | 400 | 16 hex digits             | {"run": "0123456789abcdef", "ranges": ["../a"]}
          copy    | 400 | 16 hex digits             | {"run": "../a", "ranges": []}
          writer  | 400 | lacks message             | {}
          writer  | 400 | not base64                | {"message": {"data": "?"}}
          writer  | 500 | Cannot read a batch       | {"message": {"data": "AQ==", "attributes": {"objectId": "a"}}}
          replay  | 400 | Cannot read               | {"message": {"attributes": {"a": {}}}}
          replay  | 200 | retry, severe or all      | {"message": {"data": "Z3M6Ly9vdGhlci9h"}}
          replay  | 200 | {}                        | {"message": {"attributes": {"eventType": null}}}
          """)
  void aBadRequestIsRefusedAndReadsNothing(String function, int status, String cause, String body)
      throws Exception {
    Post post = Post.to(functions.get(function), body);
    assertThat(post.answer()).contains(cause).doesNotContain("hunter2");
    assertThat(post.status()).isEqualTo(status);
    assertThat(asked).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"control", "copy", "writer", "replay"})
  void aRequestWithoutEndInLengthOrDepthIsRefused(String name) throws Exception {
    InputStream endless =
        new InputStream() {
          @Override
          public int read() {
            return ' ';
          }

          @Override
          public int read(byte[] buffer, int offset, int length) {
            return length;
          }
        };
    assertThat(Post.to(functions.get(name), endless).answer())
        .contains("Expected a POST of at most");
    String nested = "{\"settings\": " + "[".repeat(100_000) + "]".repeat(100_000) + "}";
    assertThat(Post.to(functions.get(name), nested).answer()).contains("Cannot read");
  }

  @Test
  void aRefusalStaysShort() throws Exception {
    var longName =
        Map.of("step", "plan", "settings", Map.of("x".repeat(40_000), List.of(List.of())));
    assertThat(Post.to(functions.get("control"), Json.write(longName)).answer())
        .hasSizeLessThan(3000);
    var task = Map.of("run", Names.random(), "ranges", Collections.nCopies(1001, Names.random()));
    assertThat(Post.to(functions.get("copy"), Json.write(task)).answer())
        .contains("at most 1000 ranges");
  }

  @ParameterizedTest
  @CsvSource({
    "data, dlq/retry/2031/a?b#c.json, true",
    "other, dlq/retry/a.json, false",
    "data, shards.json, false",
    "data, dlq/retry-not/a.json, false",
    "data, dlq/retry/../../shards.json, false",
    "data/dlq/retry/.., a.json, false",
    "data, dlq/retry/.temp/a.json, false",
    "data, dlq/retry/, false"
  })
  void aNotificationReadsOnlyWithinRetry(String bucket, String object, boolean read)
      throws Exception {
    var attributes = Map.of("eventType", "OBJECT_FINALIZE", "bucketId", bucket, "objectId", object);
    Post post =
        Post.to(functions.get("replay"), Json.write(new Push(new Push.Message("", attributes))));
    assertThat(post.status()).isEqualTo(200);
    assertThat(Set.copyOf(asked))
        .isEqualTo(read ? Set.of("/storage/v1/b/data/o/" + object) : Set.of());
  }
}

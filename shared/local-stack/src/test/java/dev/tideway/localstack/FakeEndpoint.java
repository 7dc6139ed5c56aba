package dev.tideway.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Unchecked;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** An HTTP server that records its requests and answers as it is told. */
public final class FakeEndpoint implements AutoCloseable {
  public record Request(Headers headers, String body) {
    public JsonNode json() {
      return Unchecked.get("parse " + body, () -> new ObjectMapper().readTree(body));
    }
  }

  public record Reply(int status, String json) {
    public static Reply of(int status) {
      return new Reply(status, "{}");
    }
  }

  public interface Behaviour {
    Reply answer(Request request) throws InterruptedException;
  }

  public final List<Request> requests = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server =
      Unchecked.get("listen", () -> HttpServer.create(Loopback.address(0), 0));
  private volatile Behaviour behaviour = request -> Reply.of(200);

  public FakeEndpoint() {
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  public void answer(Behaviour behaviour) {
    this.behaviour = behaviour;
  }

  /** Gives the replies in order, and then repeats the last. */
  public void answerInTurn(Reply... replies) {
    answer(request -> replies[Math.min(requests.size(), replies.length) - 1]);
  }

  public URI url() {
    return URI.create("http://" + Loopback.hostAndPort(server.getAddress().getPort()) + "/");
  }

  /** Waits for exactly this many requests, and a moment longer to see that no more come. */
  public List<Request> awaitRequests(int count) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(40))
        .during(Duration.ofMillis(200))
        .until(() -> requests.size() == count);
    return requests;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          new Request(
              exchange.getRequestHeaders(),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      requests.add(request);
      Reply reply = behaviour.answer(request);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(reply.status(), 0);
      exchange.getResponseBody().write(reply.json().getBytes(UTF_8));
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}

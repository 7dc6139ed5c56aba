package dev.tideway.localstack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.functions.HttpFunction;
import com.google.cloud.functions.HttpRequest;
import com.google.cloud.functions.HttpResponse;
import dev.tideway.localstack.internal.Loopback;
import java.io.IOException;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class FunctionServerTest {
  private static LocalStack stack;
  private static Path jar;
  private static FunctionServer server;

  /** Loads the class that the query names, and greets it. */
  public static final class Greeter implements HttpFunction {
    @Override
    public void service(HttpRequest request, HttpResponse response)
        throws IOException, ClassNotFoundException {
      Class<?> named = Class.forName(request.getQuery().orElseThrow());
      response.getWriter().write(System.getenv("WORD") + " " + named.getSimpleName());
    }
  }

  @BeforeAll
  static void start() {
    stack = new LocalStack(notice -> {});
    jar = stack.directory().resolve("functions.jar");
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cf", jar.toString(), "-C", "target/test-classes", ".");
    server = stack.startFunction(jar, Greeter.class.getName(), Map.of("WORD", "hello"));
  }

  @AfterAll
  static void stop() {
    stack.close();
  }

  @Test
  void servesTheFunctionWithItsEnvironment() throws Exception {
    assertThat(call("java.lang.String")).isEqualTo("200 hello String");
  }

  @Test
  void hidesTheInvokersLibrariesAndTurnsAnExceptionInto500() throws Exception {
    assertThat(call("org.eclipse.jetty.server.Server")).startsWith("500");
    assertThat(server.process().logTail()).contains("ClassNotFoundException");
  }

  @Test
  void listensOnLoopbackOnly() throws IOException {
    assertThat(Proc.listensOnLoopbackOnly(server.url().getPort())).isTrue();
  }

  @Test
  void anUnknownClassFailsTheStart() {
    assertThatThrownBy(() -> stack.startFunction(jar, "no.Such", Map.of()))
        .isInstanceOf(LocalStackException.class)
        .hasMessageContaining("ClassNotFoundException: no.Such");
  }

  private static String call(String query) throws IOException, InterruptedException {
    var request = java.net.http.HttpRequest.newBuilder(server.url().resolve("/?" + query)).build();
    var response = Loopback.httpClient().send(request, BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }
}

package dev.tideway.functions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.functions.HttpFunction;
import com.google.cloud.functions.HttpRequest;
import com.google.cloud.functions.HttpResponse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;

/** One request to a function in this process, and its answer. */
record Post(int status, String answer) {
  static Post to(HttpFunction function, String body) throws Exception {
    return to(function, new ByteArrayInputStream(body.getBytes(UTF_8)));
  }

  static Post to(HttpFunction function, InputStream body) throws Exception {
    AtomicInteger status = new AtomicInteger(200);
    ByteArrayOutputStream answer = new ByteArrayOutputStream();
    function.service(
        fake(
            HttpRequest.class,
            (self, method, arguments) -> method.getName().equals("getMethod") ? "POST" : body),
        fake(
            HttpResponse.class,
            (self, method, arguments) -> {
              if (method.getName().equals("setStatusCode")) {
                status.set((Integer) arguments[0]);
              }
              return answer;
            }));
    return new Post(status.get(), answer.toString(UTF_8));
  }

  private static <T> T fake(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}

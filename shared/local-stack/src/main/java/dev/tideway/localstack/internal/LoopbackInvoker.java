package dev.tideway.localstack.internal;

import com.google.cloud.functions.invoker.HttpFunctionExecutor;
import com.google.cloud.functions.invoker.runner.Invoker;
import java.lang.reflect.Method;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.eclipse.jetty.server.Server;

/**
 * A child JVM's main class. The invoker binds every interface and has no flag against it, so this
 * lets the invoker load the function and serves the invoker's handler on one address.
 *
 * <p>It runs with only the invoker beside it: it may use no other class of this module, not even a
 * nested one.
 */
public final class LoopbackInvoker {
  private LoopbackInvoker() {}

  /** Takes the address, the port, the function's JAR and the function's class. */
  public static void main(String[] arguments) throws Exception {
    Class<?> function = loadInIsolation(arguments[2], arguments[3]);
    Server server = new Server(new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1])));
    server.setHandler(HttpFunctionExecutor.forClass(function));
    server.start();
    server.join();
  }

  private static Class<?> loadInIsolation(String jar, String className)
      throws ReflectiveOperationException {
    Method makeInvoker = Invoker.class.getDeclaredMethod("makeInvoker", String[].class);
    Method loadFunctionClass = Invoker.class.getDeclaredMethod("loadFunctionClass");
    makeInvoker.setAccessible(true);
    loadFunctionClass.setAccessible(true);
    // The port is never bound; naming one keeps the invoker from parsing PORT.
    Object options = new String[] {"--classpath", jar, "--target", className, "--port", "0"};
    Object invoker = ((Optional<?>) makeInvoker.invoke(null, options)).orElseThrow();
    return (Class<?>) loadFunctionClass.invoke(invoker);
  }
}

package dev.tideway.localstack.internal;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The only interface on which the local stack listens or connects. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  private static final int CONNECT_TIMEOUT_MILLIS = 1_000;
  private static final int PORT_ATTEMPTS = 100;

  // A child binds its port seconds later; until then the system may offer the port again.
  private static final Set<Integer> promisedPorts = ConcurrentHashMap.newKeySet();

  private Loopback() {}

  public static InetSocketAddress address(int port) {
    return new InetSocketAddress(InetAddresses.forString(HOST), port);
  }

  public static String hostAndPort(int port) {
    return HOST + ":" + port;
  }

  public static int freePort() {
    return Unchecked.get(
        "find a free port",
        () -> {
          for (int attempt = 0; attempt < PORT_ATTEMPTS; attempt++) {
            try (ServerSocket socket = new ServerSocket(0, 1, address(0).getAddress())) {
              if (promisedPorts.add(socket.getLocalPort())) {
                return socket.getLocalPort();
              }
            }
          }
          throw new IOException(promisedPorts.size() + " ports have been handed out already");
        });
  }

  public static boolean accepts(int port) {
    try (Socket socket = new Socket()) {
      socket.connect(address(port), CONNECT_TIMEOUT_MILLIS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Parses an HTTP URL on this machine, and nothing else. Looks no name up. */
  public static Optional<URI> httpUrl(String text) {
    try {
      return Optional.of(new URI(text))
          .filter(url -> "http".equals(url.getScheme()))
          .filter(url -> url.getHost() != null && isLoopback(url.getHost()));
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  private static boolean isLoopback(String host) {
    return host.equals("localhost")
        || (InetAddresses.isUriInetAddress(host)
            && InetAddresses.forUriString(host).isLoopbackAddress());
  }

  /** A client that neither uses a proxy nor follows a redirect off the machine. */
  public static HttpClient httpClient() {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .proxy(HttpClient.Builder.NO_PROXY)
        .build();
  }
}

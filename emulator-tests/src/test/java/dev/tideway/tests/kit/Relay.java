package dev.tideway.tests.kit;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Passes bytes between Tideway and a server on loopback, and cuts the connection at chosen ones.
 */
public final class Relay implements AutoCloseable {
  private final ServerSocket listener;
  private final AtomicInteger cutsLeft = new AtomicInteger();
  private final AtomicInteger cuts = new AtomicInteger();
  private volatile String trigger = "";

  public Relay(ServerSocket listener, int serverPort) {
    this.listener = listener;
    Proxy.inBackground(() -> {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        Proxy.inBackground(() -> pass(client, server));
        Proxy.inBackground(() -> pass(server, client));
      }
    });
  }

  public Relay(int serverPort) throws IOException {
    this(new ServerSocket(0, 50, InetAddress.getLoopbackAddress()), serverPort);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public void cutAt(String text, int times) {
    trigger = text;
    cutsLeft.set(times);
  }

  public int cuts() {
    return cuts.get();
  }

  private void pass(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      InputStream in = from.getInputStream();
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        if (cutsLeft.get() > 0
            && new String(buffer, 0, count, StandardCharsets.ISO_8859_1).contains(trigger)) {
          cutsLeft.decrementAndGet();
          cuts.incrementAndGet();
          return;
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}

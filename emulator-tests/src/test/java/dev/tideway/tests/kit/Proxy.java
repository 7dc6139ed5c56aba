package dev.tideway.tests.kit;

import com.google.common.primitives.Bytes;
import dev.tideway.core.Threads;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stands between Tideway and a shard, to count the statements that really arrive, and to cut or
 * silence connections.
 */
public final class Proxy implements AutoCloseable {
  private static final int MYSQL_QUERY = 0x03;
  private static final int MYSQL_EXECUTE = 0x17;

  private final Shard shard;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong statements = new AtomicLong();
  private final AtomicLong bytesUntilCut = new AtomicLong(Long.MAX_VALUE);
  private final AtomicInteger cuts = new AtomicInteger();
  private volatile boolean down;

  /** One connection. Once dead, it passes nothing on, not even that a side has hung up. */
  private static final class Link {
    final Socket client;
    final Socket server = new Socket();
    volatile boolean dead;

    Link(Socket client) {
      this.client = client;
    }

    void send(Socket to, byte[] bytes, int count) throws IOException {
      if (!dead) {
        to.getOutputStream().write(bytes, 0, count);
      }
    }
  }

  /** Points the scenario's connection file at itself. */
  public Proxy(Scenario scenario, Shard shard) throws IOException {
    this.shard = shard;
    scenario.connect(
        shard,
        Map.of(
            "port",
            listener.getLocalPort(),
            "connectionProperties",
            shard
                .database()
                .pick("sslMode=DISABLED&allowPublicKeyRetrieval=true", "sslmode=disable")));
    inBackground(this::accept);
  }

  public long statements() {
    return statements.get();
  }

  public int cuts() {
    return cuts.get();
  }

  /** Cuts every connection once the server has sent so much more. */
  public void cutAfter(long bytes) {
    bytesUntilCut.set(bytes);
  }

  /** How many connections Tideway holds, of those that work. */
  public long connections() {
    return links.stream().filter(link -> !link.dead).count();
  }

  /** The open connections fall silent for good, as behind a firewall that has forgotten them. */
  public void deaden() {
    links.forEach(link -> link.dead = true);
  }

  public void setDown(boolean isDown) {
    down = isDown;
    if (isDown) {
      cutAll();
    }
  }

  private void accept() throws IOException {
    while (true) {
      Link link = new Link(listener.accept());
      links.add(link);
      inBackground(() -> relay(link));
    }
  }

  private void relay(Link link) throws IOException {
    try {
      if (!down) {
        link.server.connect(new InetSocketAddress(shard.server().host(), shard.server().port()));
        link.server.setTcpNoDelay(true);
        link.client.setTcpNoDelay(true);
        inBackground(() -> relayAnswers(link));
        relayRequests(link);
      }
    } finally {
      hangUp(link);
    }
  }

  private void relayRequests(Link link) throws IOException {
    DataInputStream in = new DataInputStream(link.client.getInputStream());
    boolean mysql = shard.database() == Database.MYSQL;
    for (boolean first = true; ; first = false) {
      // PostgreSQL's first message has no type byte.
      byte[] header = new byte[mysql || first ? 4 : 5];
      in.readFully(header);
      int word = ByteBuffer.wrap(header).getInt(header.length - 4);
      byte[] body = in.readNBytes(mysql ? Integer.reverseBytes(word) & 0xFFFFFF : word - 4);
      boolean statement =
          mysql
              ? header[3] == 0 && (body[0] == MYSQL_QUERY || body[0] == MYSQL_EXECUTE)
              : header[0] == 'Q' || header[0] == 'E';
      statements.addAndGet(statement ? 1 : 0);
      link.send(link.server, Bytes.concat(header, body), header.length + body.length);
    }
  }

  private void relayAnswers(Link link) throws IOException {
    try {
      InputStream in = link.server.getInputStream();
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
        link.send(link.client, buffer, count);
        if (bytesUntilCut.addAndGet(-count) < 0) {
          bytesUntilCut.set(Long.MAX_VALUE);
          cuts.incrementAndGet();
          cutAll();
        }
      }
    } finally {
      hangUp(link);
    }
  }

  private void hangUp(Link link) {
    if (!link.dead) {
      cut(link);
    }
  }

  public void cutAll() {
    links.forEach(this::cut);
  }

  private void cut(Link link) {
    try (link.client;
        link.server) {
      links.remove(link);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  interface SocketWork {
    void run() throws IOException;
  }

  static void inBackground(SocketWork work) {
    Threads.named("proxy")
        .newThread(() -> {
          try {
            work.run();
          } catch (IOException closed) {
            // Either side hung up, which is how each of these loops ends.
          }
        })
        .start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutAll();
  }
}

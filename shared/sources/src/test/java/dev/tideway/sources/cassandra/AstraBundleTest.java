package dev.tideway.sources.cassandra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.tideway.core.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;

class AstraBundleTest {
  /** From an API that gives this address, after its own, and this bundle. */
  private static byte[] download(String address, byte[] bundle) throws IOException {
    HttpServer api =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String url = "http://127.0.0.1:" + api.getAddress().getPort();
    byte[] answer = Json.write(Map.of("downloadURL", url + address)).getBytes(UTF_8);
    api.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange
                .getResponseBody()
                .write(exchange.getRequestMethod().equals("POST") ? answer : bundle);
          }
        });
    api.start();
    try {
      return AstraBundle.download(Map.of("ASTRA_API_URL", url), "db", "", "token");
    } finally {
      api.stop(0);
    }
  }

  private static byte[] zipOf(int size) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry("config.json"));
      zip.write(new byte[size]);
    }
    return bytes.toByteArray();
  }

  @Test
  void aBundleMayHaveOneMegabytePackedOrUnpacked() throws IOException {
    byte[] largest = zipOf(1 << 20);
    assertThat(download("/b", largest)).isEqualTo(largest);
    assertThatThrownBy(() -> download("/b", zipOf((1 << 20) + 1)))
        .hasMessageContaining("larger than the limit");
    assertThatThrownBy(() -> download("/b", new byte[(1 << 20) + 1]))
        .hasMessageContaining("larger than the limit");
  }

  @Test
  void aMalformedAddressIsNotQuoted() {
    assertThatThrownBy(() -> download("/b?signature=hunter2 x", new byte[0]))
        .hasMessageContaining("no valid address")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}

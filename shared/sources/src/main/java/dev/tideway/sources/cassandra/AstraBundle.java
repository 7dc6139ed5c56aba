package dev.tideway.sources.cassandra;

import static java.util.stream.Collectors.joining;

import dev.tideway.core.Json;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.store.FileStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipInputStream;
import tools.jackson.databind.JsonNode;

/** Fetches a database's secure connect bundle through Astra's DevOps API. */
final class AstraBundle {

  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_BYTES = 1 << 20;

  private AstraBundle() {}

  /** With no region, that of the primary one. */
  static byte[] download(
      Map<String, String> environment, String database, String region, String token) {
    if (!token.matches("\\p{Graph}+")) {
      throw new TidewayException(
          "Astra's token has a space or a special character. Give it as the portal shows it, starting with AstraCS:.");
    }
    HttpClient client =
        HttpClient.newBuilder()
            .connectTimeout(TIMEOUT)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    URI api =
        URI.create(
            environment.getOrDefault("ASTRA_API_URL", "https://api.astra.datastax.com")
                + "/v2/databases/"
                + database
                + "/secureBundleURL"
                + (region.isEmpty() ? "" : "?all=true"));
    JsonNode answer =
        Json.readExactly(
                send(
                    client,
                    HttpRequest.newBuilder(api)
                        .header("Authorization", "Bearer " + token)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.noBody())))
            .orElseThrow(() -> new OutageException("Astra's API did not answer in JSON.", null));
    List<JsonNode> bundles = answer.isArray() ? answer.valueStream().toList() : List.of(answer);
    JsonNode bundle =
        bundles.stream()
            .filter(each ->
                region.isEmpty() || each.path("region").asString("").equalsIgnoreCase(region))
            .findFirst()
            .orElseThrow(() ->
                new TidewayException(
                    "The Astra database has no region %s. Give one of: %s."
                        .formatted(
                            region,
                            bundles.stream()
                                .map(each -> each.path("region").asString(""))
                                .collect(joining(", ")))));
    return checked(send(client, requestFor(bundle.path("downloadURL").asString(""))));
  }

  private static HttpRequest.Builder requestFor(String address) {
    try {
      return HttpRequest.newBuilder(URI.create(address));
    } catch (IllegalArgumentException quotesTheAddress) {
      throw new TidewayException(
          "Astra's API gives no valid address for the secure connect bundle.");
    }
  }

  /** The driver unpacks a bundle in memory, whatever its size. */
  private static byte[] checked(byte[] bundle) {
    long size = 0;
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bundle))) {
      while (size <= MAX_BYTES && zip.getNextEntry() != null) {
        size += zip.skip(MAX_BYTES + 1L);
      }
    } catch (IOException e) {
      throw new TidewayException("Astra's secure connect bundle is damaged. Try again.", e);
    }
    if (size > MAX_BYTES) {
      throw new FileStore.TooLargeException("Astra's secure connect bundle", MAX_BYTES);
    }
    return bundle;
  }

  /** The download's address is a secret, so no message names it. */
  private static byte[] send(HttpClient client, HttpRequest.Builder request) {
    try {
      HttpResponse<InputStream> response =
          client.send(request.timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.ofInputStream());
      try (InputStream body = response.body()) {
        int status = response.statusCode();
        if (status == 429 || status >= 500) {
          throw new OutageException("Astra's API answers with status " + status + ".", null);
        }
        if (status != 200) {
          throw new TidewayException(
              "Astra's API refuses the secure connect bundle, with status "
                  + status
                  + ". Check the database's id, and the token and its role.");
        }
        byte[] content = body.readNBytes(MAX_BYTES + 1);
        if (content.length > MAX_BYTES) {
          throw new FileStore.TooLargeException("The answer of Astra's API", MAX_BYTES);
        }
        return content;
      }
    } catch (IOException e) {
      throw new OutageException(
          "Cannot reach Astra's API: " + e.getClass().getSimpleName() + ".", null);
    } catch (InterruptedException e) {
      throw TidewayException.interrupted(e);
    }
  }
}

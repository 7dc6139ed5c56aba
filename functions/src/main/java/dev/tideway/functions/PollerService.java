package dev.tideway.functions;

import com.sun.net.httpserver.HttpServer;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.gcp.PubSubPublisher;
import dev.tideway.gcp.PubSubTransport;
import dev.tideway.gcp.RetryTriggers;
import dev.tideway.gcp.ShardTopics;
import dev.tideway.replicate.BatchMessages;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.Poller;
import dev.tideway.replicate.ReplicatePreflight;
import dev.tideway.spanner.Migration;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The poller, as a Cloud Run service. It needs always-on CPU, and answers on its port only to say
 * that it lives.
 */
public final class PollerService {
  private static final Logger LOG = LoggerFactory.getLogger(PollerService.class);

  /**
   * A new instance's route into the VPC, and new grants, can take a minute or more to work. Cloud
   * Run allows four for starting.
   */
  private static final RetryPolicy<Epoch> WHILE_STARTING =
      RetryPolicy.<Epoch>builder()
          .handle(TidewayException.class)
          .withMaxAttempts(-1)
          .withDelay(Duration.ofSeconds(10))
          .withMaxDuration(Duration.ofSeconds(150))
          .onRetry(failed -> LOG.warn("Not ready. {}", failed.getLastException().getMessage()))
          .build();

  private PollerService() {}

  public static void main(String[] args) throws IOException {
    try {
      run(new Deployment(System.getenv()));
    } catch (TidewayException e) {
      LOG.error("{}", e.getMessage());
      System.exit(e instanceof PreflightException ? 2 : 1);
    } catch (RuntimeException e) {
      LOG.error("The poller failed", e);
      System.exit(1);
    }
  }

  private static void run(Deployment deployment) throws IOException {
    Migration migration = deployment.openForReplication();
    Epoch epoch =
        deployment.isOnCloudRun()
            ? Failsafe.with(WHILE_STARTING).get(() -> epochOf(migration))
            : epochOf(migration);
    migration.shards().releaseIdle();

    var publisher =
        new PubSubPublisher(deployment.environment(), deployment.find(Deployment.PUBSUB_ENDPOINT));
    String replayTopic = deployment.require(Deployment.REPLAY_TOPIC);
    var transport =
        new PubSubTransport(
            publisher,
            new ShardTopics(deployment.require(Deployment.TOPIC_PREFIX)),
            new BatchMessages(migration.files(), migration.settings()));
    Poller poller = Poller.start(migration, epoch, transport);
    Runtime.getRuntime().addShutdownHook(new Thread(poller::close));
    serveHealth(deployment);
    LOG.info("Polling in epoch {}, which began at {}.", epoch.id(), epoch.start());
    deployment
        .openMetrics()
        .ifPresent(metrics -> new ReplicationMetrics(migration, epoch, metrics).start());
    try (var triggers =
        new RetryTriggers(
            migration.settings(),
            deployment.environment(),
            request -> publisher.publish(replayTopic, request),
            LOG::warn)) {
      Threads.join(poller.ended());
    }
  }

  private static Epoch epochOf(Migration migration) {
    return ReplicatePreflight.standingEpoch(migration)
        .orElseGet(() -> {
          ReplicatePreflight checked = new ReplicatePreflight(migration);
          checked.warnings().forEach(warning -> LOG.warn("{}", warning));
          return checked.begin();
        });
  }

  private static void serveHealth(Deployment deployment) throws IOException {
    int port = Integer.parseInt(deployment.find("PORT").orElse("8080"));
    // Cloud Run probes from outside the container. Anywhere else, stay on this machine.
    var address =
        deployment.isOnCloudRun()
            ? new InetSocketAddress(port)
            : new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    HttpServer server = HttpServer.create(address, 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(204, -1);
          }
        });
    server.start();
  }
}

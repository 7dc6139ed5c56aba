package dev.tideway.tests.deploy;

import com.google.monitoring.v3.CreateTimeSeriesRequest;
import com.google.monitoring.v3.TimeSeries;
import com.google.protobuf.Empty;
import dev.tideway.tests.kit.SecretServer;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;

/** Stands in for Cloud Monitoring. It keeps only the points that fit what Terraform declared. */
final class MetricsServer implements AutoCloseable {
  /** The last values, as in {@code copy/rows{outcome=written}}. */
  final Map<String, Double> values = new ConcurrentHashMap<>();

  private final List<JsonNode> descriptors = Deployed.all("google_monitoring_metric_descriptor");
  private final String dashboard =
      Deployed.only("google_monitoring_dashboard").path("dashboard_json").asString();
  private final Server server;

  MetricsServer() throws IOException {
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                SecretServer.service(
                    "google.monitoring.v3.MetricService",
                    "CreateTimeSeries",
                    CreateTimeSeriesRequest.getDefaultInstance(),
                    request -> {
                      request.getTimeSeriesList().forEach(this::record);
                      return Optional.of(Empty.getDefaultInstance());
                    }))
            .build()
            .start();
  }

  private void record(TimeSeries series) {
    Map<String, String> labels = new TreeMap<>(series.getMetric().getLabelsMap());
    String filter =
        "metric.type=\\\"%s\\\" AND resource.type=\\\"%s\\\""
            .formatted(series.getMetric().getType(), series.getResource().getType());
    for (JsonNode declared : descriptors) {
      if (declared.path("type").asString().equals(series.getMetric().getType())
          && declared.path("metric_kind").asString().equals(series.getMetricKind().name())
          && Set.copyOf(declared.path("labels").findValuesAsString("key")).equals(labels.keySet())
          && series.getPoints(0).getValue().hasDoubleValue()
          && dashboard.contains(filter)) {
        values.put(
            declared.path("display_name").asString() + labels,
            series.getPoints(0).getValue().getDoubleValue());
      }
    }
  }

  String host() {
    return "127.0.0.1:" + server.getPort();
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}

package dev.tideway.gcp;

import com.google.cloud.monitoring.v3.MetricServiceSettings;
import com.google.cloud.opentelemetry.metric.GoogleCloudMetricExporter;
import com.google.cloud.opentelemetry.metric.MetricConfiguration;
import com.google.cloud.opentelemetry.metric.MetricDescriptorStrategy;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.metrics.InstrumentSelector;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.View;
import io.opentelemetry.sdk.metrics.export.PeriodicMetricReader;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Gauges, exported to Cloud Monitoring through OpenTelemetry. They are sent only when asked: a
 * function has no CPU between requests, and a poller that is stuck must fall silent.
 */
public final class CloudMetrics {
  public static final String EMULATOR_VARIABLE = "MONITORING_EMULATOR_HOST";

  private static final Duration NEVER = Duration.ofDays(3650);
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /** The default of 2,000 would merge shards. */
  private static final int MAX_SERIES = 50_000;

  private final SdkMeterProvider provider;

  /** The metrics, whose types are {@code prefix/name}, must exist. */
  public CloudMetrics(Map<String, String> environment, String project, String prefix) {
    MetricConfiguration configuration =
        MetricConfiguration.builder()
            .setProjectId(project)
            .setPrefix(prefix)
            .setDescriptorStrategy(MetricDescriptorStrategy.NEVER_SEND)
            .setInstrumentationLibraryLabelsEnabled(false)
            .setResourceAttributesFilter(MetricConfiguration.NO_RESOURCE_ATTRIBUTES)
            .setMetricServiceSettings(clientSettings(environment))
            .build();
    provider =
        SdkMeterProvider.builder()
            .registerView(
                InstrumentSelector.builder().setName("*").build(),
                View.builder().setCardinalityLimit(MAX_SERIES).build())
            .registerMetricReader(
                PeriodicMetricReader.builder(
                        GoogleCloudMetricExporter.createWithConfiguration(configuration))
                    .setInterval(NEVER)
                    .build())
            .build();
  }

  private static MetricServiceSettings clientSettings(Map<String, String> environment) {
    MetricServiceSettings.Builder settings = MetricServiceSettings.newBuilder();
    settings.createTimeSeriesSettings().setSimpleTimeoutNoRetriesDuration(PATIENCE);
    Clients.useEmulator(environment, EMULATOR_VARIABLE, settings.getStubSettingsBuilder());
    return Clients.open("Cloud Monitoring", settings::build);
  }

  public void set(String metric, Map<String, String> labels, double value) {
    var attributes = Attributes.builder();
    labels.forEach(attributes::put);
    provider.get("tideway").gaugeBuilder(metric).build().set(value, attributes.build());
  }

  /** Sends every gauge's last value. A failure is logged, and never stops the work. */
  public void send() {
    provider.forceFlush().join(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}

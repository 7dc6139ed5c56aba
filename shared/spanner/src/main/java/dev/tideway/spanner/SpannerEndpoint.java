package dev.tideway.spanner;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.api.gax.rpc.StubSettings;
import com.google.cloud.spanner.admin.database.v1.DatabaseAdminClient;
import com.google.cloud.spanner.admin.database.v1.DatabaseAdminSettings;
import com.google.cloud.spanner.admin.database.v1.stub.DatabaseAdminStubSettings;
import com.google.cloud.spanner.v1.stub.SpannerStub;
import com.google.cloud.spanner.v1.stub.SpannerStubSettings;
import com.google.spanner.v1.RequestOptions;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.MetadataStore;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** Where Spanner is, and the connections to it, which all of its databases share. */
public final class SpannerEndpoint implements AutoCloseable {
  /**
   * Google's front ends queue calls beyond 100 on a connection, behind streams that may be waiting
   * for them.
   */
  private static final int STREAMS_PER_CONNECTION = 80;

  private static final int MAX_MESSAGE_BYTES = 200 << 20;

  private final String address;
  private final boolean emulator;
  private final RequestOptions.Priority priority;
  private final List<Lane> lanes = new ArrayList<>();

  /** One connection, with a permit for each stream that it may carry. */
  record Lane(SpannerStub stub, Semaphore streams) {}

  public SpannerEndpoint(Settings settings, Map<String, String> environment) {
    String emulatorHost = environment.getOrDefault("SPANNER_EMULATOR_HOST", "");
    emulator = !emulatorHost.isEmpty();
    String host =
        (emulator ? emulatorHost : settings.get(Catalog.SPANNER_HOST))
            .replaceAll("^https?://|/$", "");
    address = host.matches(".*:\\d+") ? host : host + ":443";
    priority =
        RequestOptions.Priority.valueOf("PRIORITY_" + settings.get(Catalog.SPANNER_PRIORITY));
  }

  public SpannerDatabase database(String path) {
    return new SpannerDatabase(this, path);
  }

  /** Tideway's own database. */
  public MetadataStore metadata(Settings settings) {
    return new SpannerMetadata(database(settings.metadataPath()));
  }

  String address() {
    return address;
  }

  RequestOptions.Priority priority() {
    return priority;
  }

  synchronized SpannerStub stub() {
    return (lanes.isEmpty() ? addLane() : lanes.getFirst()).stub();
  }

  /** A connection with room for one more stream. The caller releases the permit. */
  synchronized Lane laneForStream() {
    for (Lane lane : lanes) {
      if (lane.streams().tryAcquire()) {
        return lane;
      }
    }
    Lane lane = addLane();
    lane.streams().acquireUninterruptibly();
    return lane;
  }

  private Lane addLane() {
    SpannerStubSettings.Builder settings = SpannerStubSettings.newBuilder();
    settings.applyToAllUnaryMethods(method -> {
      // Callers retry, within their own deadlines.
      method.setRetryableCodes();
      return null;
    });
    configure(settings, SpannerStubSettings.defaultGrpcTransportProviderBuilder());
    try {
      Lane lane = new Lane(settings.build().createStub(), new Semaphore(STREAMS_PER_CONNECTION));
      lanes.add(lane);
      return lane;
    } catch (IOException e) {
      throw cannotConnect(e);
    }
  }

  DatabaseAdminClient openAdmin() {
    DatabaseAdminStubSettings.Builder settings = DatabaseAdminStubSettings.newBuilder();
    configure(settings, DatabaseAdminStubSettings.defaultGrpcTransportProviderBuilder());
    try {
      return DatabaseAdminClient.create(DatabaseAdminSettings.create(settings.build()));
    } catch (IOException e) {
      throw cannotConnect(e);
    }
  }

  private void configure(
      StubSettings.Builder<?, ?> settings, InstantiatingGrpcChannelProvider.Builder channel) {
    channel
        .setMaxInboundMessageSize(MAX_MESSAGE_BYTES)
        .setMaxInboundMetadataSize(1 << 20)
        .setKeepAliveTimeDuration(Duration.ofMinutes(2));
    if (emulator) {
      channel.setChannelConfigurator(ManagedChannelBuilder::usePlaintext);
      settings.setCredentialsProvider(NoCredentialsProvider.create());
    }
    settings.setEndpoint(address);
    settings.setTransportChannelProvider(channel.build());
  }

  private static TidewayException cannotConnect(IOException cause) {
    return new TidewayException(
        "Cannot sign in to Spanner. Run 'gcloud auth application-default login', or set SPANNER_EMULATOR_HOST to use the emulator. ("
            + cause.getMessage()
            + ")",
        cause);
  }

  @Override
  public synchronized void close() {
    lanes.forEach(lane -> lane.stub().shutdownNow());
  }
}

package dev.tideway.tests.kit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import com.google.protobuf.util.Timestamps;
import com.google.spanner.v1.CreateSessionRequest;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.ResultSetMetadata;
import com.google.spanner.v1.Session;
import com.google.spanner.v1.SpannerGrpc;
import com.google.spanner.v1.Type;
import com.google.spanner.v1.TypeCode;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.Settings;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.SpannerEndpoint;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.SpannerChangeStream;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * A Spanner that serves one scripted change stream over gRPC, with what the emulator never does.
 */
public final class ScriptedStream extends SpannerGrpc.SpannerImplBase implements AutoCloseable {
  /** Google's front ends allow no more on one connection. */
  private static final int MAX_STREAMS = 100;

  private final Dialect dialect;
  private final Map<String, Partition> partitions = new ConcurrentHashMap<>();
  private final Server server;
  private final SpannerEndpoint endpoint;
  public final AtomicLong recordsSent = new AtomicLong();

  /** Alive from its start until its children's. */
  public static final class Partition {
    public final String token;
    public final Instant start;
    public final List<ScriptedRecords.Data> records = new CopyOnWriteArrayList<>();
    public final AtomicInteger queries = new AtomicInteger();
    public volatile Duration delay = Duration.ZERO;
    public volatile int failsAfterRecords = -1;
    private final List<Partition> children = new CopyOnWriteArrayList<>();

    private Partition(String token, Instant start) {
      this.token = token;
      this.start = start;
    }

    public Instant end() {
      return children.isEmpty() ? Instant.MAX : children.getFirst().start;
    }

    @CanIgnoreReturnValue
    public Partition add(ScriptedRecords.Data... more) {
      records.addAll(List.of(more));
      return this;
    }
  }

  public ScriptedStream(Dialect dialect) throws IOException {
    this.dialect = dialect;
    this.server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .maxConcurrentCallsPerConnection(MAX_STREAMS)
            .addService(this)
            .build()
            .start();
    this.endpoint =
        new SpannerEndpoint(
            Settings.parse(Map.of()),
            Map.of("SPANNER_EMULATOR_HOST", "127.0.0.1:" + server.getPort()));
  }

  @CanIgnoreReturnValue
  public Partition partition(String token, Instant start, Partition... parents) {
    Partition partition = new Partition(token, start);
    Stream.of(parents).forEach(parent -> parent.children.add(partition));
    partitions.put(token, partition);
    return partition;
  }

  /** Tideway's own client, pointed here. */
  public ChangeStream client() {
    return new SpannerChangeStream(
        endpoint.database("projects/p/instances/i/databases/d"), "changes");
  }

  @Override
  public void createSession(CreateSessionRequest request, StreamObserver<Session> response) {
    response.onNext(Session.newBuilder().setName(request.getDatabase() + "/sessions/1").build());
    response.onCompleted();
  }

  @Override
  public void executeStreamingSql(
      ExecuteSqlRequest request, StreamObserver<PartialResultSet> observer) {
    var response = (ServerCallStreamObserver<PartialResultSet>) observer;
    response.setOnCancelHandler(() -> {});
    if (!request
        .getSql()
        .contains(dialect == Dialect.GOOGLE_SQL ? "READ_changes" : "read_json_changes")) {
      response.onNext(
          header(ScriptedRecords.scalar(TypeCode.STRING)).addValues(text(dialect.name())).build());
      response.onCompleted();
      return;
    }
    Threads.named("scripted-query")
        .newThread(() -> serve(request.getParams().getFieldsMap(), response))
        .start();
  }

  private void serve(
      Map<String, Value> parameters, ServerCallStreamObserver<PartialResultSet> response) {
    Instant start = Instant.parse(parameters.get("p1").getStringValue());
    Instant end = Instant.parse(parameters.get("p2").getStringValue());
    response.onNext(
        header(
                dialect == Dialect.GOOGLE_SQL
                    ? ScriptedRecords.STRUCT_TYPE
                    : ScriptedRecords.scalar(TypeCode.JSON))
            .build());
    if (parameters.get("p3").hasNullValue()) {
      partitions.values().stream()
          .filter(partition -> covers(partition, start))
          .forEach(partition -> send(ScriptedRecords.child(start, partition.token), response));
      response.onCompleted();
      return;
    }
    Partition partition = partitions.get(parameters.get("p3").getStringValue());
    partition.queries.incrementAndGet();
    if (!covers(partition, start) || end.isBefore(start)) {
      response.onError(
          Status.OUT_OF_RANGE.withDescription("The start is outside the partition").asException());
      return;
    }
    int sent = 0;
    for (ScriptedRecords.Data record : partition.records) {
      if (!record.at().isBefore(start) && !record.at().isAfter(end) && !response.isCancelled()) {
        Threads.sleep(partition.delay);
        if (sent++ == partition.failsAfterRecords) {
          partition.failsAfterRecords = -1;
          response.onError(Status.UNAVAILABLE.asException());
          return;
        }
        send(record.json(), response);
        recordsSent.incrementAndGet();
      }
    }
    Threads.sleep(partition.delay);
    if (partition.end().isAfter(end)) {
      send(ScriptedRecords.heartbeat(end), response);
    } else {
      partition.children.forEach(
          child -> send(ScriptedRecords.child(child.start, child.token), response));
    }
    response.onCompleted();
  }

  private static boolean covers(Partition partition, Instant time) {
    return !time.isBefore(partition.start) && time.isBefore(partition.end());
  }

  /** Honours flow control, and splits each record over two messages, as Spanner may. */
  private void send(String json, ServerCallStreamObserver<PartialResultSet> response) {
    while (!response.isReady() && !response.isCancelled()) {
      Threads.sleep(Duration.ofMillis(1));
    }
    List<Value> halves =
        split(dialect == Dialect.GOOGLE_SQL ? ScriptedRecords.asStruct(json) : text(json));
    response.onNext(
        PartialResultSet.newBuilder().addValues(halves.getFirst()).setChunkedValue(true).build());
    response.onNext(PartialResultSet.newBuilder().addValues(halves.get(1)).build());
  }

  /** Splits within the first element, all the way down. */
  private static List<Value> split(Value value) {
    if (value.hasStringValue()) {
      String whole = value.getStringValue();
      return List.of(text(whole.substring(0, 5)), text(whole.substring(5)));
    }
    List<Value> items = value.getListValue().getValuesList();
    if (items.isEmpty()) {
      return List.of(value, value);
    }
    List<Value> first = split(items.getFirst());
    return Stream.of(
            ListValue.newBuilder().addValues(first.getFirst()),
            ListValue.newBuilder()
                .addValues(first.get(1))
                .addAllValues(items.subList(1, items.size())))
        .map(list -> Value.newBuilder().setListValue(list).build())
        .toList();
  }

  private static PartialResultSet.Builder header(Type column) {
    ResultSetMetadata.Builder metadata = ResultSetMetadata.newBuilder();
    metadata.getRowTypeBuilder().addFieldsBuilder().setType(column);
    metadata
        .getTransactionBuilder()
        .setReadTimestamp(Timestamps.fromMillis(System.currentTimeMillis()));
    return PartialResultSet.newBuilder().setMetadata(metadata);
  }

  private static Value text(String text) {
    return Value.newBuilder().setStringValue(text).build();
  }

  @Override
  public void close() {
    endpoint.close();
    server.shutdownNow();
  }
}

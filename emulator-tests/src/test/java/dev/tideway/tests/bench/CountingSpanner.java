package dev.tideway.tests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterators;
import com.google.common.primitives.Bytes;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ListValue;
import com.google.protobuf.WireFormat;
import com.google.protobuf.util.Timestamps;
import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.CommitResponse;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.Mutation;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.ReadRequest;
import dev.tideway.core.Threads;
import dev.tideway.spanner.Wire;
import dev.tideway.tests.kit.SpannerFront;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * Counts a table's commits, makes up its rows, and serves its backlog. The schema and Tideway's
 * metadata stay with the emulator.
 */
final class CountingSpanner implements SpannerFront.Handler {
  final AtomicLong rows = new AtomicLong();
  volatile Duration delay = Duration.ZERO;
  volatile boolean refuses;
  volatile Backlog backlog;
  volatile Runnable onCommit = () -> {};

  private final Site site;
  private final String database;

  CountingSpanner(Site site) {
    this.site = site;
    this.database = "/databases/" + site.scenario.name + "/";
  }

  @Override
  public Optional<Iterator<byte[]>> answer(String method, byte[] request) throws IOException {
    // The session is the first field of each request that matters.
    if (!new String(request, 0, Math.min(request.length, 100), UTF_8).contains(database)) {
      return Optional.empty();
    }
    return switch (method) {
      case "Commit" -> commit(request);
      case "StreamingRead" -> read(ReadRequest.parseFrom(request));
      case "ExecuteStreamingSql" ->
          Optional.of(ExecuteSqlRequest.parseFrom(request))
              .filter(query -> backlog != null && query.getSql().contains("READ_"))
              .map(query -> backlog.answer(query.getParams().getFieldsMap()));
      default -> Optional.empty();
    };
  }

  private Optional<Iterator<byte[]>> commit(byte[] request) throws IOException {
    onCommit.run();
    Threads.sleep(delay);
    if (refuses && Bytes.indexOf(request, Shape.REFUSED.getBytes(UTF_8)) >= 0) {
      throw Status.OUT_OF_RANGE
          .withDescription("Check constraint `orders`.`status` is violated")
          .asRuntimeException();
    }
    rows.addAndGet(count(CodedInputStream.newInstance(request), 0));
    return SpannerFront.only(
        CommitResponse.newBuilder().setCommitTimestamp(Timestamps.now()).build());
  }

  /** Rows lie three messages deep: in a write, in a mutation, in the request. */
  private static long count(CodedInputStream in, int depth) throws IOException {
    long found = 0;
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int field = WireFormat.getTagFieldNumber(tag);
      if (depth == 1 || (depth == 0 && field == CommitRequest.MUTATIONS_FIELD_NUMBER)) {
        int outer = in.pushLimit(in.readUInt32());
        found += count(in, depth + 1);
        in.popLimit(outer);
      } else {
        found += depth == 2 && field == Mutation.Write.VALUES_FIELD_NUMBER ? 1 : 0;
        in.skipField(tag);
      }
    }
    return found;
  }

  /** For a table whose key is its id. */
  private Optional<Iterator<byte[]>> read(ReadRequest request) {
    ToLongFunction<ListValue> id = key -> Long.parseLong(key.getValues(0).getStringValue());
    LongStream ids = request.getKeySet().getKeysList().stream().mapToLong(id).sorted();
    if (request.getKeySet().getAll() || request.getKeySet().getRangesCount() > 0) {
      var range =
          request.getKeySet().getAll()
              ? com.google.spanner.v1.KeyRange.getDefaultInstance()
              : request.getKeySet().getRanges(0);
      ids =
          LongStream.rangeClosed(
              range.hasStartOpen()
                  ? id.applyAsLong(range.getStartOpen()) + 1
                  : range.getStartClosed().getValuesCount() > 0
                      ? id.applyAsLong(range.getStartClosed())
                      : 1,
              Math.min(
                  site.loaded,
                  range.getEndClosed().getValuesCount() > 0
                      ? id.applyAsLong(range.getEndClosed())
                      : Long.MAX_VALUE));
    }
    List<Shape.Column> columns =
        request.getColumnsList().stream()
            .map(name -> site.shape.columns().get(site.shape.names().indexOf(name)))
            .toList();
    PartialResultSet.Builder first = PartialResultSet.newBuilder();
    columns.forEach(column ->
        first.getMetadataBuilder().getRowTypeBuilder().addFieldsBuilder().setName(column.name()));
    Iterator<List<Long>> pages =
        Iterators.partition(
            ids.limit(request.getLimit() == 0 ? Long.MAX_VALUE : request.getLimit()).iterator(),
            1000);
    return Optional.of(
        Iterators.concat(
            List.of(first.build().toByteArray()).iterator(),
            Iterators.transform(
                pages,
                page ->
                    PartialResultSet.newBuilder()
                        .addAllValues(
                            Wire.toProto(
                                    page.stream()
                                        .flatMap(n ->
                                            columns.stream().map(column -> column.value().apply(n)))
                                        .toList())
                                .getValuesList())
                        .build()
                        .toByteArray())));
  }
}

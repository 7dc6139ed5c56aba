package dev.tideway.tests.kit;

import com.google.protobuf.Message;
import com.google.protobuf.Value;
import com.google.protobuf.util.Timestamps;
import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.CommitResponse;
import com.google.spanner.v1.ExecuteSqlRequest;
import com.google.spanner.v1.Mutation;
import com.google.spanner.v1.PartialResultSet;
import io.grpc.Status;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/**
 * Stands between Tideway and the emulator, to see a scenario's commits, and to swallow those that
 * the emulator could not hold.
 */
public final class SpannerProxy implements AutoCloseable {
  private final String database;
  private final SpannerFront front;
  private volatile boolean versionsGone;
  private final AtomicLong boundValues = new AtomicLong();
  private final Predicate<CommitRequest> swallows;
  private final Map<String, List<Map<String, String>>> views = new ConcurrentHashMap<>();

  /**
   * Points the scenario at itself. {@code swallows} sees each commit to the scenario's own
   * database.
   */
  public SpannerProxy(Scenario scenario, Predicate<CommitRequest> swallows) throws IOException {
    this.database = "/databases/" + scenario.name + "/";
    this.swallows = swallows;
    this.front = new SpannerFront(scenario, this::answerCall);
  }

  /**
   * Gives these rows for a view of the information schema. The emulator cannot create thousands of
   * tables.
   */
  public void answer(String view, List<Map<String, String>> rows) {
    views.put("information_schema." + view + " ", rows);
  }

  /** Refuses every read of the past, as Spanner does beyond its version retention. */
  public void forgetVersions() {
    versionsGone = true;
  }

  /** How many parameters the statements on the scenario's database have had. */
  public long boundValues() {
    return boundValues.get();
  }

  public static List<Mutation.Write> writes(CommitRequest commit) {
    return commit.getMutationsList().stream()
        .map(mutation -> mutation.hasInsert() ? mutation.getInsert() : mutation.getInsertOrUpdate())
        .toList();
  }

  private static Message resultOf(List<Map<String, String>> rows) {
    PartialResultSet.Builder result = PartialResultSet.newBuilder();
    List<String> columns = List.copyOf(rows.getFirst().keySet());
    columns.forEach(
        name -> result.getMetadataBuilder().getRowTypeBuilder().addFieldsBuilder().setName(name));
    rows.forEach(row ->
        columns.forEach(
            name -> result.addValues(Value.newBuilder().setStringValue(row.get(name)))));
    return result.build();
  }

  private Optional<Iterator<byte[]>> answerCall(String method, byte[] request) throws IOException {
    if (method.equals("Commit")) {
      CommitRequest commit = CommitRequest.parseFrom(request);
      return commit.getSession().contains(database) && swallows.test(commit)
          ? SpannerFront.only(
              CommitResponse.newBuilder().setCommitTimestamp(Timestamps.now()).build())
          : Optional.empty();
    }
    ExecuteSqlRequest query =
        method.equals("ExecuteStreamingSql")
            ? ExecuteSqlRequest.parseFrom(request)
            : ExecuteSqlRequest.getDefaultInstance();
    if (!query.getSession().contains(database)) {
      return Optional.empty();
    }
    boundValues.addAndGet(query.getParams().getFieldsCount());
    if (versionsGone && query.getTransaction().getSingleUse().getReadOnly().hasReadTimestamp()) {
      throw Status.FAILED_PRECONDITION
          .withDescription(
              "Read-only transaction timestamp has exceeded the maximum timestamp staleness")
          .asRuntimeException();
    }
    return views.keySet().stream()
        .filter(view -> (query.getSql() + " ").contains(view))
        .findFirst()
        .flatMap(view -> SpannerFront.only(resultOf(views.get(view))));
  }

  @Override
  public void close() {
    front.close();
  }
}

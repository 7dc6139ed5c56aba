package dev.tideway.spanner;

import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode;
import com.google.common.base.Ascii;
import com.google.rpc.ResourceInfo;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import java.util.Objects;

/** Sorts Spanner's errors by code and details, as their text is not stable. */
final class SpannerErrors {
  private static final Metadata.Key<ResourceInfo> RESOURCE =
      ProtoUtils.keyForProto(ResourceInfo.getDefaultInstance());
  private static final int MAX_DETAIL_LENGTH = 600;

  private SpannerErrors() {}

  static boolean isLostSession(ApiException e) {
    return e.getStatusCode().getCode() == StatusCode.Code.NOT_FOUND
        && resourceType(e).endsWith(".Session");
  }

  static TidewayException translate(ApiException e, String database, String address) {
    StatusCode.Code code = e.getStatusCode().getCode();
    String detail =
        Ascii.truncate(
            Objects.requireNonNullElse(Status.fromThrowable(e).getDescription(), e.toString())
                .replaceAll("\\s+", " "),
            MAX_DETAIL_LENGTH,
            "...");
    if (isLostSession(e) || isTransient(code)) {
      String advice =
          code == StatusCode.Code.UNAVAILABLE
              ? " Check the network, spannerHost and SPANNER_EMULATOR_HOST."
              : "";
      return new OutageException(
          "Spanner at %s did not complete a request (%s: %s).%s"
              .formatted(address, code, detail, advice),
          e);
    }
    if (code == StatusCode.Code.NOT_FOUND && resourceType(e).matches(".*\\.(Database|Instance)")) {
      return missingDatabase(database);
    }
    return new SpannerException(
        "Spanner refused a request on %s (%s: %s).".formatted(database, code, detail),
        code,
        detail,
        false);
  }

  static SpannerException missingDatabase(String database) {
    String message =
        "Spanner has no database " + database + ". Check projectId, instanceId and databaseId.";
    return new SpannerException(message, StatusCode.Code.NOT_FOUND, message, true);
  }

  /** Spanner reports a reset HTTP/2 stream as INTERNAL. */
  private static boolean isTransient(StatusCode.Code code) {
    return switch (code) {
      case ABORTED, UNAVAILABLE, RESOURCE_EXHAUSTED, DEADLINE_EXCEEDED, CANCELLED, INTERNAL -> true;
      default -> false;
    };
  }

  private static String resourceType(ApiException e) {
    Metadata trailers = Status.trailersFromThrowable(e);
    ResourceInfo resource = trailers == null ? null : trailers.get(RESOURCE);
    return resource == null ? "" : resource.getResourceType();
  }
}

package dev.tideway.spanner;

import static java.util.Objects.requireNonNull;

import com.google.api.gax.longrunning.OperationFuture;
import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode;
import com.google.cloud.spanner.admin.database.v1.DatabaseAdminClient;
import com.google.common.base.Throwables;
import com.google.spanner.admin.database.v1.CreateDatabaseRequest;
import com.google.spanner.admin.database.v1.DatabaseName;
import com.google.spanner.v1.KeySet;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Creates the metadata database and its one table, where they are missing. */
final class MetadataSetup {

  private MetadataSetup() {}

  static void ensure(SpannerDatabase database) {
    if (isReady(database)) {
      return;
    }
    try {
      SchemaChanges.await(database, admin -> create(admin, database));
    } catch (ExecutionException | TimeoutException e) {
      // Another process may have created it in the meantime.
      if (!isReady(database)) {
        throw failure(database, e);
      }
    }
  }

  private static TidewayException failure(SpannerDatabase database, Exception cause) {
    String message =
        "Cannot create the metadata database %s (%s). Check metadataInstance, or create it yourself with: %s"
            .formatted(
                database.path(),
                Throwables.getRootCause(cause).getMessage(),
                ddl(Dialect.GOOGLE_SQL));
    boolean underWay =
        cause.getCause() instanceof ApiException refusal
            && refusal.getStatusCode().getCode() == StatusCode.Code.ALREADY_EXISTS;
    return underWay ? new OutageException(message, cause) : new TidewayException(message, cause);
  }

  private static OperationFuture<?, ?> create(DatabaseAdminClient admin, SpannerDatabase database) {
    if (exists(database)) {
      return admin.updateDatabaseDdlAsync(database.path(), List.of(ddl(database.dialect())));
    }
    String path = database.path();
    return admin.createDatabaseAsync(
        CreateDatabaseRequest.newBuilder()
            .setParent(path.substring(0, path.lastIndexOf("/databases/")))
            .setCreateStatement(
                "CREATE DATABASE "
                    + Dialect.GOOGLE_SQL.quote(
                        requireNonNull(DatabaseName.parse(path)).getDatabase()))
            .addExtraStatements(ddl(Dialect.GOOGLE_SQL))
            .build());
  }

  private static boolean exists(SpannerDatabase database) {
    try {
      database.dialect();
      return true;
    } catch (SpannerException e) {
      if (e.isMissingDatabase()) {
        return false;
      }
      throw e;
    }
  }

  /** A read proves it for far less than the information schema, which has the last word on a no. */
  static boolean isReady(SpannerDatabase database) {
    try {
      database.read(reads ->
          reads.read(
              SpannerMetadata.TABLE,
              List.of("scope"),
              KeySet.newBuilder().setAll(true).build(),
              1));
      return true;
    } catch (SpannerException e) {
      if (e.code() == StatusCode.Code.NOT_FOUND) {
        return !e.isMissingDatabase() && SchemaReader.hasTable(database, SpannerMetadata.TABLE);
      }
      throw e;
    }
  }

  private static String ddl(Dialect dialect) {
    return "CREATE TABLE "
        + SpannerMetadata.TABLE
        + switch (dialect) {
          case GOOGLE_SQL ->
              " (scope STRING(MAX) NOT NULL, name STRING(MAX) NOT NULL, json STRING(MAX) NOT NULL) PRIMARY KEY (scope, name)";
          case POSTGRESQL ->
              " (scope text NOT NULL, name text NOT NULL, \"json\" text NOT NULL, PRIMARY KEY (scope, name))";
        };
  }
}

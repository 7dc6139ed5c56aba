package dev.tideway.example;

import com.google.cloud.teleport.v2.spanner.exceptions.InvalidTransformationException;
import com.google.cloud.teleport.v2.spanner.utils.ISpannerMigrationTransformer;
import com.google.cloud.teleport.v2.spanner.utils.MigrationTransformationRequest;
import com.google.cloud.teleport.v2.spanner.utils.MigrationTransformationResponse;
import java.util.Map;

/**
 * The source's customers have first_name and last_name, and Spanner's have full_name. Customers of
 * the e-mail domain in transformationCustomParameters are test data, and stay behind.
 */
public final class FullNames implements ISpannerMigrationTransformer {
  private static final String TABLE = "customers";

  private String testDomain = "";

  @Override
  public void init(String customParameters) {
    testDomain = customParameters;
  }

  /**
   * Takes the source's names, and gives Spanner's. Columns that it does not name are copied as
   * usual.
   */
  @Override
  public MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request)
      throws InvalidTransformationException {
    if (!request.getTableName().equals(TABLE)) {
      return unchanged();
    }
    var row = request.getRequestRow();
    if (row.get("email") instanceof String email && email.endsWith("@" + testDomain)) {
      return new MigrationTransformationResponse(null, true);
    }
    if (row.get("first_name") instanceof String first
        && row.get("last_name") instanceof String last) {
      return new MigrationTransformationResponse(Map.of("full_name", last + ", " + first), false);
    }
    throw new InvalidTransformationException("A customer needs both names");
  }

  /** Takes Spanner's names, and gives the source's, with each value as a SQL literal. */
  @Override
  public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request)
      throws InvalidTransformationException {
    if (!request.getTableName().equals(TABLE) || request.getEventType().equals("DELETE")) {
      return unchanged();
    }
    if (request.getRequestRow().get("full_name") instanceof String name && name.contains(", ")) {
      String[] parts = name.split(", ", 2);
      return new MigrationTransformationResponse(
          Map.of("last_name", literal(parts[0]), "first_name", literal(parts[1])), false);
    }
    throw new InvalidTransformationException("full_name must look like 'Last, First'");
  }

  /** Called by tideway replay for a row that Spanner refuses again. */
  @Override
  public MigrationTransformationResponse transformFailedSpannerMutation(
      MigrationTransformationRequest request) {
    return unchanged();
  }

  /** For PostgreSQL. In MySQL's literals a backslash is doubled too. */
  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static MigrationTransformationResponse unchanged() {
    return new MigrationTransformationResponse(null, false);
  }
}

package dev.tideway.localstack.workflows;

/** The service's published limits. */
final class Limits {
  static final int SOURCE_BYTES = 128 * 1024;
  static final int EXPRESSION_CHARACTERS = 400;
  static final int ASSIGNMENTS = 50;
  static final int CONDITIONS = 50;
  static final int ENVIRONMENT_VARIABLES = 20;
  static final int ENVIRONMENT_VARIABLE_BYTES = 4 * 1024;
  static final int STEPS = 100_000;
  static final int VARIABLE_BYTES = 512 * 1024;
  static final int STRING_BYTES = 256 * 1024;
  static final int RESPONSE_BYTES = 2 * 1024 * 1024;
  static final int CALL_DEPTH = 20;
  static final int HTTP_TIMEOUT_SECONDS = 1_800;
  static final int SLEEP_SECONDS = 365 * 24 * 60 * 60;

  private Limits() {}
}

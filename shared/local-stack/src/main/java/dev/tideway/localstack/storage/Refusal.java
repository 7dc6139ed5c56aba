package dev.tideway.localstack.storage;

/** An error reply of the JSON API. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;
  final String reason;

  Refusal(int status, String reason, String message) {
    super(message);
    this.status = status;
    this.reason = reason;
  }

  static Refusal invalid(String message) {
    return new Refusal(400, "invalid", message);
  }

  static Refusal notFound(String message) {
    return new Refusal(404, "notFound", message);
  }

  static Refusal unsupported(String what) {
    return new Refusal(501, "notImplemented", "The stand-in does not support " + what);
  }
}

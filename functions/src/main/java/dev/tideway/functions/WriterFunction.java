package dev.tideway.functions;

import dev.tideway.core.PreflightException;
import dev.tideway.replicate.BatchMessages;
import dev.tideway.replicate.BatchWriter;
import dev.tideway.spanner.Migration;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the batch that Pub/Sub pushes. Any status but 200 brings the batch again. */
public final class WriterFunction extends JsonFunction<WriterFunction.Push> {
  /** Pub/Sub's push request. */
  public record Push(@Nullable Message message) {}

  /** Its data is base64. */
  public record Message(@Nullable String data) {}

  private final Migration migration = new Deployment(System.getenv()).openForReplication();
  private final BatchMessages messages = new BatchMessages(migration.files(), migration.settings());
  private final BatchWriter writer = new BatchWriter(migration);

  public WriterFunction() {
    super(Push.class);
  }

  @Override
  Object handle(Push push) {
    byte[] data;
    try {
      data =
          Base64.getDecoder()
              .decode(required(required(push.message(), "message").data(), "message.data"));
    } catch (IllegalArgumentException e) {
      throw new PreflightException("message.data is not base64.");
    }
    messages.deliver(data, writer::write);
    return Map.of();
  }
}

package dev.tideway.localstack.internal;

import dev.tideway.localstack.LocalStackException;
import java.io.IOException;
import java.sql.SQLException;

/** Turns checked failures into a {@link LocalStackException} that says what was being done. */
public final class Unchecked {
  private Unchecked() {}

  /** Work with a result. */
  public interface Call<T> {
    T call() throws IOException, SQLException, InterruptedException;
  }

  /** Work without a result. */
  public interface Action {
    void run() throws IOException, SQLException, InterruptedException;
  }

  /** The purpose completes the sentence "Could not ...". */
  public static <T> T get(String purpose, Call<T> call) {
    try {
      return call.call();
    } catch (IOException | SQLException e) {
      throw new LocalStackException("Could not " + purpose + ": " + e, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LocalStackException("Could not " + purpose + ": interrupted", e);
    }
  }

  public static void run(String purpose, Action action) {
    get(
        purpose,
        () -> {
          action.run();
          return true;
        });
  }
}

package dev.tideway.gcp;

import static java.util.Objects.requireNonNull;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.api.gax.rpc.StubSettings;
import dev.tideway.core.TidewayException;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.util.Map;

/** What Google's gRPC clients share: the way to a local stand-in, and how they fail to start. */
final class Clients {
  /** Makes a client, or its settings. */
  interface Opener<T> {
    T open() throws IOException;
  }

  private Clients() {}

  static <T> T open(String service, Opener<T> opener) {
    try {
      return opener.open();
    } catch (IOException e) {
      throw new TidewayException("Cannot sign in to " + service + ": " + e.getMessage(), e);
    }
  }

  /** Points a client, without credentials, at the address in a variable, if that is set. */
  static void useEmulator(
      Map<String, String> environment, String variable, StubSettings.Builder<?, ?> client) {
    if (isSet(environment, variable)) {
      client.setTransportChannelProvider(
          InstantiatingGrpcChannelProvider.newBuilder()
              .setEndpoint(requireNonNull(environment.get(variable)))
              .setChannelConfigurator(ManagedChannelBuilder::usePlaintext)
              .build());
      client.setCredentialsProvider(NoCredentialsProvider.create());
    }
  }

  /** Whether a trial on Spanner's emulator would reach Google's own service. */
  static boolean wouldLeaveTrial(Map<String, String> environment, String variable) {
    return isSet(environment, "SPANNER_EMULATOR_HOST") && !isSet(environment, variable);
  }

  private static boolean isSet(Map<String, String> environment, String variable) {
    return !environment.getOrDefault(variable, "").isEmpty();
  }
}

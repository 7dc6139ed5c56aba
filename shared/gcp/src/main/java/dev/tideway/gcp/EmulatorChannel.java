package dev.tideway.gcp;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.api.gax.rpc.StubSettings;
import com.google.api.gax.rpc.TransportChannelProvider;
import com.google.common.base.Strings;
import io.grpc.ManagedChannelBuilder;
import java.util.Map;
import java.util.Optional;

/** The address of a local gRPC service that stands in for one of Google's. */
record EmulatorChannel(String address) {
  static Optional<EmulatorChannel> named(Map<String, String> environment, String variable) {
    return Optional.ofNullable(Strings.emptyToNull(environment.get(variable)))
        .map(EmulatorChannel::new);
  }

  TransportChannelProvider provider() {
    return InstantiatingGrpcChannelProvider.newBuilder()
        .setEndpoint(address)
        .setChannelConfigurator(ManagedChannelBuilder::usePlaintext)
        .build();
  }

  void point(StubSettings.Builder<?, ?> settings) {
    settings.setTransportChannelProvider(provider());
    settings.setCredentialsProvider(NoCredentialsProvider.create());
  }
}

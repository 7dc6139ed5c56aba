package dev.tideway.localstack;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.net.HostAndPort;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** Administrative calls to an emulator. They are rare, so each gets a channel of its own. */
final class Rpc {
  private static final long DEADLINE_SECONDS = 120;

  private Rpc() {}

  /** The purpose completes the sentence "Could not ...". */
  static void call(String host, String purpose, Consumer<Channel> calls) {
    HostAndPort target = HostAndPort.fromString(host);
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(new InetSocketAddress(target.getHost(), target.getPort()))
            .usePlaintext()
            .intercept(new Deadline())
            .build();
    try {
      calls.accept(channel);
    } catch (StatusRuntimeException e) {
      throw new LocalStackException(
          "Could not %s at %s: %s".formatted(purpose, host, e.getMessage()), e);
    } finally {
      channel.shutdownNow();
    }
  }

  /** Returns false when the thing to be created exists already. */
  static boolean createIfAbsent(Runnable create) {
    try {
      create.run();
      return true;
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Status.Code.ALREADY_EXISTS) {
        throw e;
      }
      return false;
    }
  }

  private static final class Deadline implements ClientInterceptor {
    @Override
    public <RequestT, ResponseT> ClientCall<RequestT, ResponseT> interceptCall(
        MethodDescriptor<RequestT, ResponseT> method, CallOptions options, Channel next) {
      return next.newCall(method, options.withDeadlineAfter(DEADLINE_SECONDS, SECONDS));
    }
  }
}

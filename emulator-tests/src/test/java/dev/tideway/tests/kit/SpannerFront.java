package dev.tideway.tests.kit;

import com.google.common.io.ByteStreams;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Stands between Tideway and the emulator. It passes on each call that its handler leaves. */
public final class SpannerFront implements AutoCloseable {
  private static final int MAX_MESSAGE_BYTES = 200 << 20;
  private static final MethodDescriptor.Marshaller<byte[]> BYTES =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] message) {
          return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream stream) {
          try {
            // gRPC knows the length, which spares gigabytes a second copying.
            byte[] message = new byte[stream.available()];
            ByteStreams.readFully(stream, message);
            return message;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  private final ManagedChannel emulator =
      ManagedChannelBuilder.forTarget(Servers.spanner().host())
          .usePlaintext()
          .maxInboundMessageSize(MAX_MESSAGE_BYTES)
          .build();
  private final Server server;

  /** Gives a call's answers, or nothing for one that is the emulator's. It may throw a status. */
  public interface Handler {
    Optional<Iterator<byte[]>> answer(String method, byte[] request) throws IOException;
  }

  /** Points the scenario at itself. */
  public SpannerFront(Scenario scenario, Handler handler) throws IOException {
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .maxInboundMessageSize(MAX_MESSAGE_BYTES)
            .fallbackHandlerRegistry(
                new HandlerRegistry() {
                  @Override
                  public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
                    return ServerMethodDefinition.create(
                        MethodDescriptor.newBuilder(BYTES, BYTES)
                            .setFullMethodName(name)
                            .setType(MethodDescriptor.MethodType.UNKNOWN)
                            .build(),
                        (call, headers) -> new Call(call, handler));
                  }
                })
            .build()
            .start();
    scenario.environment().put("SPANNER_EMULATOR_HOST", "127.0.0.1:" + server.getPort());
  }

  public static Optional<Iterator<byte[]>> only(com.google.protobuf.Message answer) {
    return Optional.of(List.of(answer.toByteArray()).iterator());
  }

  private final class Call extends ServerCall.Listener<byte[]> {
    private final ServerCall<byte[], byte[]> call;
    private final Handler handler;
    private Iterator<byte[]> answers;

    Call(ServerCall<byte[], byte[]> call, Handler handler) {
      this.call = call;
      this.handler = handler;
      call.request(1);
    }

    @Override
    public void onMessage(byte[] request) {
      call.sendHeaders(new Metadata());
      try {
        answers =
            handler.answer(call.getMethodDescriptor().getBareMethodName(), request).orElse(null);
      } catch (IOException | StatusRuntimeException e) {
        call.close(Status.fromThrowable(e), new Metadata());
        return;
      }
      if (answers == null) {
        forward(request, call);
      }
      onReady();
    }

    @Override
    public void onReady() {
      while (answers != null && (call.isReady() || !answers.hasNext())) {
        if (answers.hasNext()) {
          call.sendMessage(answers.next());
        } else {
          answers = null;
          call.close(Status.OK, new Metadata());
        }
      }
    }
  }

  private void forward(byte[] request, ServerCall<byte[], byte[]> call) {
    ClientCall<byte[], byte[]> onward =
        emulator.newCall(call.getMethodDescriptor(), CallOptions.DEFAULT);
    onward.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(byte[] answer) {
            call.sendMessage(answer);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            call.close(status, trailers);
          }
        },
        new Metadata());
    onward.request(Integer.MAX_VALUE);
    onward.sendMessage(request);
    onward.halfClose();
  }

  @Override
  public void close() {
    server.shutdownNow();
    emulator.shutdownNow();
  }
}

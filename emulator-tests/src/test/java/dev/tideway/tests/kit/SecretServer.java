package dev.tideway.tests.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.kms.v1.DecryptRequest;
import com.google.cloud.kms.v1.DecryptResponse;
import com.google.cloud.secretmanager.v1.AccessSecretVersionRequest;
import com.google.cloud.secretmanager.v1.AccessSecretVersionResponse;
import com.google.cloud.secretmanager.v1.SecretPayload;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Stands in for Secret Manager and Cloud KMS, for Google's real clients. */
public final class SecretServer implements AutoCloseable {
  public static final String KEY = "projects/test/locations/global/keyRings/ring/cryptoKeys/key";

  private final Map<String, ByteString> secrets = new ConcurrentHashMap<>();
  private final Map<ByteString, ByteString> plaintexts = new ConcurrentHashMap<>();
  private final Server server;

  /** Points the scenario at itself. */
  public SecretServer(Scenario scenario) throws IOException {
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                service(
                    "google.cloud.secretmanager.v1.SecretManagerService",
                    "AccessSecretVersion",
                    AccessSecretVersionRequest.getDefaultInstance(),
                    request ->
                        Optional.ofNullable(secrets.get(request.getName()))
                            .map(data ->
                                AccessSecretVersionResponse.newBuilder()
                                    .setPayload(SecretPayload.newBuilder().setData(data))
                                    .build())))
            .addService(
                service(
                    "google.cloud.kms.v1.KeyManagementService",
                    "Decrypt",
                    DecryptRequest.getDefaultInstance(),
                    request ->
                        Optional.ofNullable(plaintexts.get(request.getCiphertext()))
                            .filter(_ -> request.getName().equals(KEY))
                            .map(text -> DecryptResponse.newBuilder().setPlaintext(text).build())))
            .build()
            .start();
    Stream.of("SECRET_MANAGER_EMULATOR_HOST", "KMS_EMULATOR_HOST")
        .forEach(variable -> scenario.environment().put(variable, "127.0.0.1:" + server.getPort()));
  }

  public static <R extends Message> ServerServiceDefinition service(
      String service, String method, R prototype, Function<R, Optional<Message>> answer) {
    var descriptor =
        MethodDescriptor.newBuilder(
                ProtoUtils.marshaller(prototype), ProtoUtils.<Message>marshaller(prototype))
            .setFullMethodName(service + "/" + method)
            .setType(MethodDescriptor.MethodType.UNARY)
            .build();
    return ServerServiceDefinition.builder(service)
        .addMethod(
            descriptor,
            ServerCalls.asyncUnaryCall((request, response) ->
                answer
                    .apply(request)
                    .ifPresentOrElse(
                        found -> {
                          response.onNext(found);
                          response.onCompleted();
                        },
                        () -> response.onError(Status.NOT_FOUND.asException()))))
        .build();
  }

  /** Returns the secret's name, without a version. */
  public String put(String id, byte[] payload) {
    secrets.put("projects/test/secrets/" + id + "/versions/latest", ByteString.copyFrom(payload));
    return "projects/test/secrets/" + id;
  }

  public String encrypt(String text) {
    byte[] ciphertext = Hashing.sha512().hashString(text, UTF_8).asBytes();
    plaintexts.put(ByteString.copyFrom(ciphertext), ByteString.copyFromUtf8(text));
    return Base64.getEncoder().encodeToString(ciphertext);
  }

  @Override
  public void close() {
    server.shutdownNow();
  }
}

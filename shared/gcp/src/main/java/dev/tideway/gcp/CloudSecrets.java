package dev.tideway.gcp;

import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StubSettings;
import com.google.cloud.kms.v1.KeyManagementServiceClient;
import com.google.cloud.kms.v1.KeyManagementServiceSettings;
import com.google.cloud.secretmanager.v1.SecretManagerServiceClient;
import com.google.cloud.secretmanager.v1.SecretManagerServiceSettings;
import com.google.common.base.Suppliers;
import com.google.protobuf.ByteString;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Secrets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Secret Manager and Cloud KMS. Their clients last as long as the process. */
final class CloudSecrets implements Secrets {
  private static final String SECRETS_VARIABLE = "SECRET_MANAGER_EMULATOR_HOST";
  private static final String KMS_VARIABLE = "KMS_EMULATOR_HOST";
  private static final Pattern REGIONAL = Pattern.compile("projects/[^/]+/locations/([^/]+)/.*");
  private static final Duration RETRY_TIME = Duration.ofSeconds(10);

  private final Map<String, String> environment;
  private final Map<String, SecretManagerServiceClient> secretClients = new ConcurrentHashMap<>();
  private final Supplier<KeyManagementServiceClient> kms = Suppliers.memoize(this::openKms);

  CloudSecrets(Map<String, String> environment) {
    this.environment = environment;
  }

  @Override
  public byte[] read(String version) {
    Matcher regional = REGIONAL.matcher(version);
    String endpoint =
        regional.matches()
            ? "secretmanager." + regional.group(1) + ".rep.googleapis.com:443"
            : SecretManagerServiceSettings.getDefaultEndpoint();
    try {
      return secretClients
          .computeIfAbsent(endpoint, this::openSecrets)
          .accessSecretVersion(version)
          .getPayload()
          .getData()
          .toByteArray();
    } catch (ApiException e) {
      throw failure(
          "Cannot read the secret " + version,
          e,
          "Check its name, and that this account has roles/secretmanager.secretAccessor on it.");
    }
  }

  @Override
  public byte[] decrypt(String key, byte[] ciphertext) {
    try {
      return kms.get().decrypt(key, ByteString.copyFrom(ciphertext)).getPlaintext().toByteArray();
    } catch (ApiException e) {
      throw failure(
          "Cannot decrypt with " + key,
          e,
          "Check that it is the key that encrypted the value, and that this account has roles/cloudkms.cryptoKeyDecrypter on it.");
    }
  }

  private SecretManagerServiceClient openSecrets(String endpoint) {
    var settings = SecretManagerServiceSettings.newBuilder().setEndpoint(endpoint);
    var call = settings.accessSecretVersionSettings();
    call.setRetrySettings(
        call.getRetrySettings().toBuilder().setTotalTimeoutDuration(RETRY_TIME).build());
    direct(settings.getStubSettingsBuilder(), SECRETS_VARIABLE);
    return Clients.open(
        "Secret Manager", () -> SecretManagerServiceClient.create(settings.build()));
  }

  private KeyManagementServiceClient openKms() {
    var settings = KeyManagementServiceSettings.newBuilder();
    var call = settings.decryptSettings();
    call.setRetrySettings(
        call.getRetrySettings().toBuilder().setTotalTimeoutDuration(RETRY_TIME).build());
    direct(settings.getStubSettingsBuilder(), KMS_VARIABLE);
    return Clients.open("Cloud KMS", () -> KeyManagementServiceClient.create(settings.build()));
  }

  /** A trial on the emulator must not reach for production's secrets. */
  private void direct(StubSettings.Builder<?, ?> client, String variable) {
    if (Clients.wouldLeaveTrial(environment, variable)) {
      throw new PreflightException(
          "SPANNER_EMULATOR_HOST is set, so Tideway fetches no secret from Google Cloud. Give the value as plain text, or set "
              + variable
              + ".");
    }
    Clients.useEmulator(environment, variable, client);
  }

  private static TidewayException failure(String what, ApiException cause, String remedy) {
    String message = what + " (" + cause.getStatusCode().getCode() + "). " + remedy;
    return cause.isRetryable()
        ? new OutageException(message, cause)
        : new TidewayException(message, cause);
  }
}

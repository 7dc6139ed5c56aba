package dev.tideway.core.settings;

/** Secret Manager and Cloud KMS. */
public interface Secrets {
  /** The payload of a secret version, by its full name. */
  byte[] read(String version);

  byte[] decrypt(String key, byte[] ciphertext);
}

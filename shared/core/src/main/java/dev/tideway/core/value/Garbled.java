package dev.tideway.core.value;

/**
 * Bytes in a text column that its character set does not define. No column can take them as text.
 */
public record Garbled(String hex, String characterSet) {
  @Override
  public String toString() {
    return "0x" + hex;
  }
}

package dev.tideway.localstack.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoopbackTest {
  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1:1/a, true",
    "http://localhost/, true",
    "http://[::1]:1/, true",
    "http://127.0.0.1.invalid/, false",
    "http://localhost@host.invalid/, false",
    "file:///tmp/a, false",
    "not a url, false"
  })
  void parsesOnlyLoopbackUrls(String text, boolean accepted) {
    assertThat(Loopback.httpUrl(text).isPresent()).isEqualTo(accepted);
  }
}

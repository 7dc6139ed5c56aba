package dev.tideway.localstack.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** A request's parameters. One that the stand-in would have to ignore is refused. */
record Query(Map<String, String> parameters) {
  private static final Set<String> KNOWN =
      Set.of(
          "alt",
          "fields",
          "generation",
          "ifGenerationMatch",
          "maxResults",
          "name",
          "pageToken",
          "prefix",
          "prettyPrint",
          "projection",
          "uploadType");

  static Query of(URI url) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair :
        Splitter.on('&').omitEmptyStrings().split(Strings.nullToEmpty(url.getRawQuery()))) {
      String[] keyAndValue = pair.split("=", 2);
      if (!KNOWN.contains(keyAndValue[0])) {
        throw Refusal.unsupported("the parameter " + keyAndValue[0]);
      }
      parameters.put(
          keyAndValue[0], keyAndValue.length == 2 ? URLDecoder.decode(keyAndValue[1], UTF_8) : "");
    }
    return new Query(parameters);
  }

  String text(String key) {
    return parameters.getOrDefault(key, "");
  }

  OptionalLong number(String key) {
    return text(key).isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text(key)));
  }
}

package dev.tideway.localstack.storage;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import tools.jackson.databind.node.ObjectNode;

/** One generation of an object. The resource is its metadata as the JSON API shows it. */
record StoredObject(String name, long generation, ByteString content, ObjectNode resource) {

  /** The uploader's metadata is kept, and its checksums must match the content. */
  @SuppressWarnings("deprecation") // The API specifies MD5.
  static StoredObject of(
      String bucket, String name, long generation, byte[] content, ObjectNode metadata) {
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    ObjectNode resource =
        metadata
            .deepCopy()
            .put("kind", "storage#object")
            .put("id", bucket + "/" + name + "/" + generation)
            .put("bucket", bucket)
            .put("name", name)
            .put("generation", String.valueOf(generation))
            .put("metageneration", "1")
            .put("size", String.valueOf(content.length))
            .put("contentType", metadata.path("contentType").asString("application/octet-stream"))
            .put("storageClass", "STANDARD")
            .put("timeCreated", now)
            .put("updated", now);
    putChecksum(resource, "crc32c", Ints.toByteArray(Hashing.crc32c().hashBytes(content).asInt()));
    putChecksum(resource, "md5Hash", Hashing.md5().hashBytes(content).asBytes());
    return new StoredObject(name, generation, ByteString.copyFrom(content), resource);
  }

  private static void putChecksum(ObjectNode resource, String field, byte[] checksum) {
    String actual = Base64.getEncoder().encodeToString(checksum);
    if (!resource.path(field).asString(actual).equals(actual)) {
      throw Refusal.invalid("The provided " + field + " does not match the content's, " + actual);
    }
    resource.put(field, actual);
  }

  String field(String field) {
    return resource.path(field).asString("");
  }
}

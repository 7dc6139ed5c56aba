package dev.tideway.localstack.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.NoCredentials;
import com.google.cloud.ReadChannel;
import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.Storage.BlobListOption;
import com.google.cloud.storage.Storage.BlobSourceOption;
import com.google.cloud.storage.Storage.BlobTargetOption;
import com.google.cloud.storage.StorageException;
import com.google.cloud.storage.StorageOptions;
import dev.tideway.localstack.FakeEndpoint;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.PubSubEmulator;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StorageStandInTest {
  private static final String BUCKET = "bucket";
  private static final byte[] CONTENT = {'\r', '\n', '-', '-', 0, -1, '\r', '\n'};

  private final LocalStack stack = new LocalStack(notice -> {});
  private final StorageStandIn standIn = stack.startStorage();
  private final Storage storage =
      StorageOptions.newBuilder()
          .setHost(standIn.host())
          .setProjectId("p")
          .setCredentials(NoCredentials.getInstance())
          .build()
          .getService();

  @BeforeEach
  void createBucket() {
    standIn.createBucket(BUCKET);
  }

  @AfterEach
  void stop() {
    stack.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "a/o/b//c", "100%/a%2Fb", "a b+c?d=e&f#g", "größe/🌊"})
  void anObjectKeepsItsNameAndBytes(String name) {
    Blob created = storage.create(info(name), CONTENT);

    assertThat(standIn.objects(BUCKET)).containsOnlyKeys(name);
    assertThat(storage.readAllBytes(BUCKET, name)).isEqualTo(CONTENT);
    assertThat(storage.get(BUCKET, name).getGeneration()).isEqualTo(created.getGeneration());
    assertThat(storage.list(BUCKET, BlobListOption.prefix(name)).iterateAll())
        .extracting(Blob::getName)
        .containsExactly(name);
    assertThat(storage.delete(BUCKET, name)).isTrue();
    assertThat(standIn.objects(BUCKET)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 5_000_000})
  void aReaderStreamsTheWholeObject(int size) throws IOException {
    byte[] content = new byte[size];
    new Random(1).nextBytes(content);
    storage.create(info("a"), content);

    try (ReadChannel reader = storage.reader(BUCKET, "a")) {
      assertThat(Channels.newInputStream(reader).readAllBytes()).isEqualTo(content);
    }
  }

  @Test
  void aReaderReadsARange() throws IOException {
    standIn.put(BUCKET, "a", CONTENT);

    try (ReadChannel reader = storage.reader(BUCKET, "a").limit(6)) {
      reader.seek(4);
      assertThat(Channels.newInputStream(reader).readAllBytes()).containsExactly(0, -1);
    }
  }

  @Test
  void listsInPages() {
    List.of("in/3", "in/1", "out/1", "in/2", "a")
        .forEach(name -> standIn.put(BUCKET, name, CONTENT));

    var page = storage.list(BUCKET, BlobListOption.prefix("in/"), BlobListOption.pageSize(2));

    assertThat(page.getValues()).hasSize(2);
    assertThat(page.iterateAll()).extracting(Blob::getName).containsExactly("in/1", "in/2", "in/3");
  }

  @Test
  void generationsGiveCompareAndSwap() {
    Blob first = storage.create(info("a"), CONTENT, BlobTargetOption.doesNotExist());
    BlobTargetOption unchanged = BlobTargetOption.generationMatch(first.getGeneration());

    assertThat(storage.create(info("a"), CONTENT, unchanged).getGeneration())
        .isGreaterThan(first.getGeneration());
    assertFails(412, () -> storage.create(info("a"), CONTENT, unchanged));
    assertFails(412, () -> storage.create(info("a"), CONTENT, BlobTargetOption.doesNotExist()));
    assertFails(
        412,
        () -> storage.delete(BUCKET, "a", BlobSourceOption.generationMatch(first.getGeneration())));
    assertThat(storage.get(first.getBlobId())).isNull();
  }

  @Test
  void reportsWhatIsMissingOrUnsupported() {
    assertThat(storage.get(BlobId.of(BUCKET, "absent"))).isNull();
    assertThat(storage.delete(BUCKET, "absent")).isFalse();
    assertFails(404, () -> storage.readAllBytes(BUCKET, "absent"));
    assertFails(404, () -> storage.list("absent"));
    assertFails(404, () -> storage.create(BlobInfo.newBuilder("absent", "a").build(), CONTENT));
    assertFails(400, () -> storage.create(info("a\nb"), CONTENT));
    assertFails(501, () -> storage.list(BUCKET, BlobListOption.currentDirectory()));
  }

  @Test
  void announcesChangesUnderThePrefix() {
    String topic = "projects/p/topics/objects";
    PubSubEmulator pubsub = stack.startPubSub();
    pubsub.createTopic(topic);
    standIn.notify(BUCKET, "in/", pubsub, topic);
    try (FakeEndpoint subscriber = new FakeEndpoint()) {
      pubsub.createPushSubscription("projects/p/subscriptions/objects", topic, subscriber.url());

      storage.create(info("out/a"), CONTENT);
      long first = storage.create(info("in/a"), CONTENT).getGeneration();
      long second = storage.create(info("in/a"), CONTENT).getGeneration();
      storage.delete(BUCKET, "in/a");

      assertThat(subscriber.awaitRequests(4))
          .map(request -> request.json().at("/message/attributes"))
          .allMatch(attributes -> attributes.path("objectId").asString().equals("in/a"))
          .map(attributes ->
              List.of(
                      attributes.path("eventType").asString(),
                      attributes.path("objectGeneration").asLong(),
                      attributes.path("overwroteGeneration").asLong(),
                      attributes.path("overwrittenByGeneration").asLong())
                  .toString())
          .containsExactlyInAnyOrder(
              "[OBJECT_FINALIZE, %d, 0, 0]".formatted(first),
              "[OBJECT_FINALIZE, %d, %d, 0]".formatted(second, first),
              "[OBJECT_DELETE, %d, 0, %d]".formatted(first, second),
              "[OBJECT_DELETE, %d, 0, 0]".formatted(second));
    }
  }

  private static BlobInfo info(String name) {
    return BlobInfo.newBuilder(BUCKET, name).build();
  }

  private static void assertFails(int status, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            StorageException.class, e -> assertThat(e.getCode()).isEqualTo(status));
  }
}

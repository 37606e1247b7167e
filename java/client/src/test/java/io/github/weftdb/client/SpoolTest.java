package io.github.weftdb.client;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.github.weftdb.testing.Await;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpoolTest {
  private final byte[] bytes = new byte[1 << 20];
  private final ByteArrayInputStream source = new ByteArrayInputStream(bytes);

  SpoolTest() {
    new Random(19).nextBytes(bytes);
  }

  @Test
  void takesTheReplyWhileItsReaderDoesNot() throws Exception {
    try (var spool = new Spool(source, Duration.ofMillis(50))) {
      assertArrayEquals(Arrays.copyOf(bytes, 100), spool.readNBytes(100));
      Await.until("the source is empty", () -> source.available() == 0);
      assertArrayEquals(Arrays.copyOfRange(bytes, 100, bytes.length), spool.readAllBytes());
    }
  }

  @Test
  void givesAFailureAfterTheBytesBeforeIt() throws Exception {
    var broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw new IOException("reset");
          }
        };
    try (var spool = new Spool(new SequenceInputStream(source, broken), Duration.ZERO)) {
      Await.until("the source is empty", () -> source.available() == 0);
      assertArrayEquals(bytes, spool.readNBytes(bytes.length));
      assertEquals("reset", assertThrows(IOException.class, spool::read).getMessage());
    }
  }
}

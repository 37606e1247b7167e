package io.github.weftdb.client;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * A reply that its reader may take as slowly as it likes. Weft cuts off a client that stops
 * reading, as a task does under backpressure. So if the reply is still open after a while, another
 * thread takes the rest into a temporary file. A failure comes after the bytes before it.
 */
final class Spool extends InputStream {
  /** Is well below the default of the server's --client-timeout. */
  static final Duration PATIENCE = Duration.ofSeconds(5);

  private final InputStream source;
  private final CountDownLatch closed = new CountDownLatch(1);

  // The fields below are guarded by this. Once there is a file, only the other thread uses source.
  private FileChannel file;
  private long written;
  private long taken;
  private boolean ended;
  private IOException failure;

  Spool(InputStream source, Duration patience) {
    this.source = source;
    var thread = new Thread(() -> takeOver(patience), "weft-spool");
    thread.setDaemon(true);
    thread.start();
  }

  private void takeOver(Duration patience) {
    IOException cause = null;
    try {
      if (closed.await(patience.toMillis(), TimeUnit.MILLISECONDS)) {
        return;
      }
      FileChannel opened = openFile();
      if (opened != null) {
        copyTo(opened);
      }
    } catch (IOException e) {
      cause = e;
    } catch (InterruptedException | RuntimeException e) {
      cause = new IOException(e);
    }
    synchronized (this) {
      failure = cause;
      ended = true;
      notifyAll();
    }
  }

  /** Returns null if the reply has been closed meanwhile. */
  private synchronized FileChannel openFile() throws IOException {
    if (closed.getCount() > 0) {
      file = FileChannel.open(Files.createTempFile("weft", null), READ, WRITE, DELETE_ON_CLOSE);
    }
    return file;
  }

  /** Ends with an exception if the file is closed. */
  private void copyTo(FileChannel opened) throws IOException {
    try (source) {
      byte[] bytes = new byte[1 << 16];
      for (int count = source.read(bytes); count >= 0; count = source.read(bytes)) {
        ByteBuffer rest = ByteBuffer.wrap(bytes, 0, count);
        while (rest.hasRemaining()) {
          opened.write(rest);
        }
        synchronized (this) {
          written += count;
          notifyAll();
        }
      }
    }
  }

  @Override
  public synchronized int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (file == null) {
      return source.read(into, offset, length);
    }
    try {
      while (taken == written && !ended) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while Weft's reply was awaited");
    }
    if (taken < written) {
      int count =
          file.read(ByteBuffer.wrap(into, offset, (int) Math.min(length, written - taken)), taken);
      taken += count;
      return count;
    }
    if (failure != null) {
      throw failure;
    }
    return -1;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 1 ? one[0] & 0xff : -1;
  }

  @Override
  public synchronized void close() throws IOException {
    closed.countDown();
    if (file == null) {
      source.close();
    } else {
      file.close();
    }
  }
}

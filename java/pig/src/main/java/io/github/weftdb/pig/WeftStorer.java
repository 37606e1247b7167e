package io.github.weftdb.pig;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.Settings;
import io.github.weftdb.hadoop.PointWritable;
import io.github.weftdb.hadoop.Side;
import io.github.weftdb.hadoop.WeftOutputFormat;
import java.io.IOException;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.impl.util.UDFContext;

/**
 * {@code STORE points INTO 'name' USING WeftStorer('url=…', …)}. The name is only for Pig's logs.
 */
public final class WeftStorer extends StoreFunc {
  private static final String TUPLES = "tuples";

  private final Settings settings;
  private String signature;
  private Tuples tuples;
  private RecordWriter<Object, PointWritable> records;

  public WeftStorer(String... arguments) {
    settings = Arguments.settings(arguments);
  }

  @Override
  public String relToAbsPathForStoreLocation(String name, Path directory) {
    return name;
  }

  @Override
  public void setStoreLocation(String name, Job job) {
    Side.OUTPUT.set(job.getConfiguration(), settings);
  }

  @Override
  public void setStoreFuncUDFContextSignature(String signature) {
    this.signature = signature;
  }

  /** Returns what Pig carries from the plan to this storer's tasks. */
  private Properties carried() {
    return UDFContext.getUDFContext().getUDFProperties(getClass(), new String[] {signature});
  }

  @Override
  public void checkSchema(ResourceSchema schema) throws IOException {
    var checked = new Tuples(Schema.getPigSchema(schema));
    carried().setProperty(TUPLES, ObjectSerializer.serialize(checked));
  }

  @Override
  public OutputFormat<?, ?> getOutputFormat() {
    return new WeftOutputFormat<>();
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // as Pig declares it
  public void prepareToWrite(RecordWriter writer) throws IOException {
    records = writer;
    tuples = (Tuples) ObjectSerializer.deserialize(carried().getProperty(TUPLES));
    if (tuples == null) {
      throw new IOException("a relation needs a schema to be stored in Weft; use AS");
    }
  }

  @Override
  public void putNext(Tuple tuple) throws IOException {
    Point point = tuples.point(tuple);
    if (point == null) {
      return;
    }
    try {
      records.write(null, new PointWritable(point));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  // Pig's own would delete a file of that name.
  @Override
  public void cleanupOnFailure(String name, Job job) {}
}

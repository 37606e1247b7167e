package io.github.weftdb.hadoop;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.Script;
import java.io.IOException;
import java.util.ArrayList;
import org.apache.hadoop.mapreduce.Reducer;

/** Runs the macro of {@link Side#SCRIPT} on the points of each key, and keeps the key. */
public final class ScriptReducer<K> extends Reducer<K, PointWritable, K, PointWritable> {
  private Script script;

  @Override
  protected void setup(Context context) throws IOException {
    script = Side.SCRIPT.client(context).script();
  }

  @Override
  protected void reduce(K key, Iterable<PointWritable> values, Context context)
      throws IOException, InterruptedException {
    var batch = new ArrayList<Point>();
    values.forEach(value -> batch.add(value.get()));
    for (Point point : script.run(batch)) {
      context.write(key, new PointWritable(point));
    }
  }
}

package io.github.weftdb.hadoop;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.Script;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.mapreduce.Mapper;

/** Runs the macro of {@link Side#SCRIPT} on each point, and keeps the key. */
public final class ScriptMapper<K> extends Mapper<K, PointWritable, K, PointWritable> {
  private Script script;

  @Override
  protected void setup(Context context) throws IOException {
    script = Side.SCRIPT.client(context).script();
  }

  @Override
  protected void map(K key, PointWritable value, Context context)
      throws IOException, InterruptedException {
    for (Point point : script.run(List.of(value.get()))) {
      context.write(key, new PointWritable(point));
    }
  }
}

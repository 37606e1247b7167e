package io.github.weftdb.pig;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.Script;
import io.github.weftdb.client.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/**
 * Runs the setting {@code macro} on a bag of points, or on the fields of one. It returns a bag of
 * tuples like {@link WeftLoader}'s.
 */
public final class WarpScript extends EvalFunc<DataBag> {
  private final Settings settings;
  // Both are made in the task.
  private Script script;
  private Tuples tuples;

  public WarpScript(String... arguments) {
    settings = Arguments.settings(arguments);
  }

  @Override
  public DataBag exec(Tuple input) throws IOException {
    if (script == null) {
      script = new Client(settings).script();
      tuples = new Tuples(pointSchema(getInputSchema()));
    }
    Iterable<Tuple> given = isBag(getInputSchema()) ? (DataBag) input.get(0) : List.of(input);
    if (given == null) {
      return null;
    }
    var batch = new ArrayList<Point>();
    for (Tuple tuple : given) {
      batch.add(tuples.point(tuple));
    }
    batch.removeIf(Objects::isNull);
    DataBag results = BagFactory.getInstance().newDefaultBag();
    for (Point point : script.run(batch)) {
      results.add(Tuples.of(point));
    }
    return results;
  }

  private static boolean isBag(Schema input) throws FrontendException {
    return input.size() == 1 && input.getField(0).type == DataType.BAG;
  }

  private static Schema pointSchema(Schema input) throws FrontendException {
    if (input == null) {
      throw new FrontendException("WarpScript needs points with a schema; use AS");
    }
    return isBag(input) ? input.getField(0).schema.getField(0).schema : input;
  }

  @Override
  public Schema outputSchema(Schema input) {
    try {
      var point = new Schema(new FieldSchema("point", Tuples.schema(), DataType.TUPLE));
      return new Schema(new FieldSchema("points", point, DataType.BAG));
    } catch (FrontendException e) {
      throw new IllegalStateException(e);
    }
  }
}

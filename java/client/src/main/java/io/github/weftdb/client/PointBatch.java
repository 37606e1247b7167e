package io.github.weftdb.client;

import com.google.gson.stream.JsonReader;
import java.io.IOException;
import java.io.Serializable;
import java.io.StringReader;
import java.util.HashMap;
import java.util.Map;

/** The batch that an Arrow stream is on, as points. docs/parallel.md has its columns. */
final class PointBatch {
  private final String[] classTexts;
  private final String[] labelTexts;
  private final String[] attributeTexts;
  private final ArrowColumn classes;
  private final ArrowColumn labels;
  private final ArrowColumn attributes;
  private final ArrowColumn times;
  private final ArrowColumn latitudes;
  private final ArrowColumn longitudes;
  private final ArrowColumn elevations;
  private final ArrowColumn longs;
  private final ArrowColumn doubles;
  private final ArrowColumn booleans;
  private final ArrowColumn strings;
  private final ArrowColumn binaries;
  private final ArrowColumn histograms;

  // The series of the last point, which those that follow mostly share, and its indexes.
  private Series series;
  private int classIndex = -1;
  private int labelsIndex;
  private int attributesIndex;

  PointBatch(ArrowStream stream) throws IOException {
    classTexts = stream.dictionary("class");
    labelTexts = stream.dictionary("labels");
    attributeTexts = stream.dictionary("attributes");
    classes = stream.column("class");
    labels = stream.column("labels");
    attributes = stream.column("attributes");
    times = stream.column("time");
    latitudes = stream.column("latitude");
    longitudes = stream.column("longitude");
    elevations = stream.column("elevation");
    longs = stream.column("long");
    doubles = stream.column("double");
    booleans = stream.column("boolean");
    strings = stream.column("string");
    binaries = stream.column("binary");
    histograms = stream.column("native_histogram");
  }

  Point point(int row) throws IOException {
    if (doubles.has(row)) {
      return point(row, Kind.DOUBLE, doubles.longAt(row), null);
    }
    if (longs.has(row)) {
      return point(row, Kind.LONG, longs.longAt(row), null);
    }
    if (booleans.has(row)) {
      return point(row, Kind.BOOLEAN, booleans.booleanAt(row) ? 1 : 0, null);
    }
    if (strings.has(row)) {
      return point(row, Kind.STRING, 0, strings.textAt(row));
    }
    if (binaries.has(row)) {
      return point(row, Kind.BINARY, 0, binaries.bytesAt(row));
    }
    if (histograms.has(row)) {
      return point(row, Kind.HISTOGRAM, 0, histograms.textAt(row));
    }
    throw new IOException("a point of " + seriesAt(row) + " is of a type that this jar lacks");
  }

  private Point point(int row, Kind kind, long bits, Serializable content) throws IOException {
    Double latitude = null;
    Double longitude = null;
    if (latitudes.has(row)) {
      latitude = latitudes.doubleAt(row);
      longitude = longitudes.doubleAt(row);
    }
    Long elevation = elevations.has(row) ? elevations.longAt(row) : null;
    return new Point(
        seriesAt(row), times.longAt(row), kind, bits, content, latitude, longitude, elevation);
  }

  private Series seriesAt(int row) throws IOException {
    boolean same =
        classes.intAt(row) == classIndex
            && labels.intAt(row) == labelsIndex
            && attributes.intAt(row) == attributesIndex;
    if (!same) {
      classIndex = classes.intAt(row);
      labelsIndex = labels.intAt(row);
      attributesIndex = attributes.intAt(row);
      series =
          new Series(
              classTexts[classIndex],
              pairsOf(labelTexts[labelsIndex]),
              pairsOf(attributeTexts[attributesIndex]));
    }
    return series;
  }

  private static Map<String, String> pairsOf(String json) throws IOException {
    var pairs = new HashMap<String, String>();
    var reader = new JsonReader(new StringReader(json));
    reader.beginObject();
    while (reader.hasNext()) {
      pairs.put(reader.nextName(), reader.nextString());
    }
    return pairs;
  }
}

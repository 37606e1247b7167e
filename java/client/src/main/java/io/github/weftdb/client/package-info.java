/**
 * Reads and writes Weft over HTTP. Each engine's module is a thin layer over this one.
 *
 * <pre>
 * Client client = new Client(Settings.of("url", "http://127.0.0.1:8080"));
 * for (Split split : client.splits(Query.of(Settings.of("selector", "~sensor.*{}")))) {
 *   try (PointReader points = client.read(split)) {
 *     for (Point point = points.next(); point != null; point = points.next()) { … }
 *   }
 * }
 * </pre>
 *
 * <p>A read gives all its points or throws. No setting, message or {@code toString} holds a token.
 */
package io.github.weftdb.client;

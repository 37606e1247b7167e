package io.github.weftdb.flink;

import java.io.Serializable;
import java.util.function.Function;

/** Turns points into a job's records, or those into points. It travels with the job. */
interface Conversion<A, B> extends Function<A, B>, Serializable {}

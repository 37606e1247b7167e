"""Times reads of the series that BenchmarkPython in e2e/ has written, and prints points per second as JSON.

Usage: bench.py URL POINTS SUM, with the token in WEFT_TOKEN.
"""

import json
import os
import sys
import time

import pyarrow.compute as pc
import urllib3
from pyspark.sql import SparkSession
from pyspark.sql import functions as f

import weft
import weft.spark

SOME = "sensor.0{}"


def best(rounds, read):
    """Returns the best rate of a read, and the count and sum that it gives every time."""
    rates, results = [], set()
    for _ in range(rounds):
        began = time.perf_counter()
        count, total = read()
        rates.append(count / (time.perf_counter() - began))
        results.add((count, total))
    (result,) = results
    return max(rates), result


def main(url, points, total):
    client = weft.Client(url)

    def from_json():
        query = {"selector": SOME, "start": 0, "end": "now", "format": "json"}
        headers = {"X-Warp10-Token": os.environ["WEFT_TOKEN"]}
        series = urllib3.request("GET", f"{url}/api/v0/fetch", fields=query, headers=headers, timeout=300).json()
        return sum(len(s["v"]) for s in series), sum(point[1] for s in series for point in s["v"])

    def from_arrow():
        table = client.fetch(SOME)
        return len(table), pc.sum(table["value"]).as_py()

    def from_pandas():
        frame = client.fetch_frame(SOME)
        return len(frame), frame["value"].sum()

    rates, results = {}, set()
    for name, read in {"json": from_json, "arrow": from_arrow, "pandas": from_pandas}.items():
        rates[name], result = best(3, read)
        results.add(result)
    assert len(results) == 1, results

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    with SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false").getOrCreate() as spark:
        weft.spark.register(spark)
        reader = spark.read.format("weft").options(url=url, selector=SOME)
        reader.load().count()  # starts the workers
        reader.option("selector", "~sensor.*{}")
        for name, schema in {"spark": weft.spark.SCHEMA, "spark-narrow": "time timestamp, double double"}.items():
            query = reader.schema(schema).load().agg(f.count("*"), f.sum("double"))
            rates[name], result = best(1, query.first)
            assert result == (points, total), result
    print(json.dumps(rates))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))

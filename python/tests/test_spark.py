import os
import shutil
import sys

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as f
from pyspark.sql.types import StructType

import weft.spark

N = 30_000


@pytest.fixture(scope="module")
def spark():
    if not shutil.which("java") and "CI" not in os.environ:
        pytest.skip("Spark needs Java 17")
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        weft.spark.register(session)
        yield session


@pytest.fixture
def reader(spark, server, token, client):
    client.write({"time": range(N), "value": range(N), "host": [f"h{i % 3}" for i in range(N)]}, name="n")
    return spark.read.format("weft").options(url=server.url, token=token, selector="~.*{}", parts=1)


def test_the_server_applies_the_selector_and_the_range(server, reader):
    before = server.points_sent()
    frame = reader.options(selector="n{host=h0}", start="1970-01-01T00:00:00.000004Z", end=9).load()
    assert frame.selectExpr("class", "labels", "unix_micros(time)", "long", "double").collect() == [
        ("n", {"host": "h0"}, time, time, None) for time in (9, 6)
    ]
    assert server.points_sent() - before == 2


def test_splits_are_read_in_parallel_and_a_filter_does_not_outlive_its_query(reader):
    frame = reader.schema("host string, time timestamp, value double").option("parts", 3).load()
    some = frame.where("time > '1970-01-01 09:00:00.000003' and time <= '1970-01-01 09:00:00.000009' and host = 'h0'")
    assert [row.value for row in some.collect()] == [9.0, 6.0]
    parts = frame.withColumn("part", f.spark_partition_id())
    assert parts.agg(f.count("*"), f.sum("value"), f.max("part") > 0).first() == (N, N * (N - 1) / 2, True)


def test_what_is_read_can_be_written(server, token, client, reader):
    server.post("update", token, b"1/45.0:90.0/3 m{a=b%20c} 1.0\n=2// T\n=3// 'x'\n=4// hex:00\n5// bare{} 1")
    copy = server.token("spark-copy")
    reader.load().write.format("weft").options(url=server.url, token=copy).mode("append").save()
    assert len(weft.Client(server.url, copy).fetch("~.*{}")) == N + 5
    for selector in ("m{}", "bare{}", "n{host=h1}"):
        assert weft.Client(server.url, copy).fetch(selector) == client.fetch(selector)


def test_a_macro_runs_on_the_egress(reader):
    macro = "[ SWAP bucketizer.sum 1000000 0 1 ] BUCKETIZE 'total' RENAME"
    frame = reader.schema("class string, host string, value long").option("macro", macro).load()
    assert sorted(frame.where("class = 'total'").collect()) == [
        ("total", f"h{i}", sum(range(i, N, 3))) for i in range(3)
    ]


def test_a_stale_marker_is_no_row(server, token, reader):
    server.post("update", token, b"1// up{} 3.0\n=2// NaN(7ff0000000000002)\n=3// 5.0\n=4// 7")
    frame = reader.options(selector="up{}").load()
    assert frame.agg(f.avg("double"), f.count("*")).first() == (4.0, 3)


def test_mistakes_in_the_options():
    def source(**options):
        return weft.spark.WeftDataSource(options)

    schema = StructType().add("time", "timestamp").add("host", "integer")
    with pytest.raises(ValueError, match="strat"):
        source(selector="a{}", strat="1").reader(schema)
    with pytest.raises(ValueError, match="selector is missing"):
        source().reader(schema)
    with pytest.raises(TypeError, match="'host' is int32, and must be string"):
        source(selector="a{}").reader(schema)
    with pytest.raises(ValueError, match="only appends"):
        source().writer(schema, overwrite=True)

"""Weft as a data source of PySpark. The package must be installed on the executors too.

>>> weft.spark.register(spark)
>>> spark.read.format("weft").options(url=url, token=token, selector="~sensor.*{}").load()
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import SparkSession
from pyspark.sql import datasource as ds
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from weft._client import WRITE_ROWS, Client, Split
from weft._lines import Layout
from weft._tables import HISTOGRAM, KINDS, RESERVED, TIME, key_of, label_sets, without_stale
from weft._times import span

SCHEMA = (
    "class string, labels map<string,string>, time timestamp, latitude double, longitude double, elevation long, "
    "long long, double double, boolean boolean, string string, binary binary, native_histogram string"
)

_KIND_TYPES = {
    "long": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "string": pa.string(),
    "binary": pa.binary(),
}
_PAIRS = pa.map_(pa.string(), pa.string())
_TYPES = {"labels": _PAIRS, "attributes": _PAIRS, "time": TIME, "elevation": pa.int64(), **_KIND_TYPES}
_TYPES |= {"latitude": pa.float64(), "longitude": pa.float64()}

_CONNECTION = ("url", "token", "ca_file")
_READING = ("selector", "path", "start", "end", "macro", "points", "parts", "ttl")
_WRITING = ("name", "time", "label_columns")


def register(spark: SparkSession) -> None:
    """Makes the format "weft" known to a session."""
    spark.dataSource.register(WeftDataSource)


class _Connection:
    """The options that say how to reach Weft. Their defaults are read on the driver."""

    def __init__(self, options: Mapping[str, str], others: Sequence[str]) -> None:
        if unknown := [name for name in options if name not in (*_CONNECTION, *others)]:
            raise ValueError(f"unknown options {unknown}; there are {[*_CONNECTION, *others]}")
        self.urls = [url.strip() for url in options.get("url", os.environ.get("WEFT_URL", "")).split(",")]
        self._token = options.get("token", os.environ.get("WEFT_TOKEN"))
        self._ca_file = options.get("ca_file")

    def client(self, turn: int = 0) -> Client:
        return Client(self.urls[turn % len(self.urls)], self._token, ca_file=self._ca_file)


def _attempt() -> int:
    """Numbers a task so that tasks spread over the addresses, and one that is tried again goes to the next."""
    task = TaskContext.get()
    return task.partitionId() + task.attemptNumber() if task else 0


def _value(batch: pa.RecordBatch, kind: pa.DataType) -> pa.Array:
    """Returns the values as one type. Only longs are converted, and only to doubles that are exact."""
    taken = [name for name, own in _KIND_TYPES.items() if own == kind or (name, kind) == ("long", pa.float64())]
    for name in KINDS:
        if name not in taken and name in batch.schema.names and batch[name].null_count < len(batch):
            raise TypeError(f"a point is a {name}, and the column value is {kind}; use the columns {list(KINDS)}")
    return pc.coalesce(*(batch[name].cast(kind) for name in taken))


def _column(batch: pa.RecordBatch, field: pa.Field) -> pa.Array:
    if field.name == "value":
        return _value(batch, field.type)
    if field.name in ("labels", "attributes"):
        sets = batch[field.name]
        return pa.array(label_sets(sets), field.type).take(sets.indices)
    if field.name == HISTOGRAM and HISTOGRAM not in batch.schema.names:  # an earlier release sends no such column
        return pa.nulls(len(batch), field.type)
    if field.name in RESERVED:
        return batch[field.name].cast(field.type)
    key, sets = key_of(field.name), batch["labels"]
    return pa.array([pairs.get(key) for pairs in label_sets(sets)], field.type).take(sets.indices)


@dataclass
class _Partition(ds.InputPartition):
    split: Split | None


class _Reader(ds.DataSourceReader):
    """Only the options narrow a read.

    It must not implement pushFilters: Spark 4.3 keeps one plan for all the queries of a DataFrame, so the filter
    of one would drop rows from the next.
    """

    def __init__(self, options: Mapping[str, str], schema: StructType) -> None:
        self.connection = _Connection(options, _READING)
        selector = options.get("selector") or options.get("path")
        if not selector:
            raise ValueError("the option selector is missing; ~.*{} matches every series")
        self.selector = selector
        self.first, self.last = span(options.get("start"), options.get("end"))
        self.macro = options.get("macro")
        self.points = int(options["points"]) if "points" in options else None
        self.parts = int(options.get("parts", os.cpu_count() or 1))
        self.ttl = timedelta(seconds=float(options["ttl"])) if "ttl" in options else None
        self.schema = to_arrow_schema(schema, timezone="UTC")
        for field in self.schema:
            allowed = [*_KIND_TYPES.values()] if field.name == "value" else [_TYPES.get(field.name, pa.string())]
            if field.type not in allowed:
                raise TypeError(f"column {field.name!r} is {field.type}, and must be {' or '.join(map(str, allowed))}")

    def partitions(self) -> Sequence[_Partition]:
        with self.connection.client() as client:
            splits = client.splits(
                self.selector,
                start=self.first,
                end=self.last,
                points=self.points,
                parts=self.parts,
                whole=self.macro is not None,
                ttl=self.ttl,
            )
        return [_Partition(split) for split in splits] or [_Partition(None)]

    def read(self, partition: ds.InputPartition) -> Iterator[pa.RecordBatch]:
        assert isinstance(partition, _Partition)
        if partition.split is None:
            return
        with self.connection.client(_attempt()) as client:
            for batch in map(without_stale, client.read_split(partition.split, macro=self.macro)):
                yield pa.RecordBatch.from_arrays([_column(batch, field) for field in self.schema], schema=self.schema)


class _Writer(ds.DataSourceArrowWriter):
    def __init__(self, options: Mapping[str, str], schema: StructType) -> None:
        self.connection = _Connection(options, _WRITING)
        columns = [name.strip() for name in options.get("label_columns", "").split(",") if name.strip()]
        self.layout: dict[str, Any] = {"time": options.get("time", "time"), "name": options.get("name")}
        self.layout["label_columns"] = columns
        Layout(**self.layout).columns(to_arrow_schema(schema, timezone="UTC"))

    def write(self, iterator: Iterator[pa.RecordBatch]) -> ds.WriterCommitMessage:
        with self.connection.client(_attempt()) as client:
            held: list[pa.RecordBatch] = []
            rows = 0
            for batch in iterator:
                if held and rows + len(batch) > WRITE_ROWS:
                    client.write(pa.Table.from_batches(held), **self.layout)
                    held, rows = [], 0
                held.append(batch)
                rows += len(batch)
            if held:
                client.write(pa.Table.from_batches(held), **self.layout)
        return ds.WriterCommitMessage()


class WeftDataSource(ds.DataSource):
    """Reads splits in parallel, and appends. docs/python.md lists the options."""

    @classmethod
    def name(cls) -> str:
        return "weft"

    def schema(self) -> str:
        return SCHEMA

    def reader(self, schema: StructType) -> ds.DataSourceReader:
        return _Reader(self.options, schema)

    def writer(self, schema: StructType, overwrite: bool) -> ds.DataSourceArrowWriter:
        if overwrite:
            raise ValueError('Weft only appends: use mode("append"), after an erase if the old points must go')
        return _Writer(self.options, schema)

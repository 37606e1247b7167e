"""The server's Arrow stream, and the tidier table that a fetch makes of it."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

if TYPE_CHECKING:
    import pandas as pd

TIME = pa.timestamp("us", "UTC")
PLACE = ("latitude", "longitude", "elevation")
HISTOGRAM = "native_histogram"
KINDS = ("long", "double", "boolean", "string", "binary", HISTOGRAM)
RESERVED = ("class", "labels", "attributes", "time", "value", *PLACE, *KINDS)
LABEL_PREFIX = "label."
STALE_BITS = 0x7FF0000000000002
"""The NaN with which Prometheus marks the end of a series."""


def column_of(key: str) -> str:
    """Returns the name of a label's column: its key, unless that means something else."""
    return LABEL_PREFIX + key if key in RESERVED or key.startswith(LABEL_PREFIX) else key


def key_of(column: str) -> str:
    """The inverse of column_of."""
    return column.removeprefix(LABEL_PREFIX)


def label_sets(column: pa.DictionaryArray) -> list[dict[str, str]]:
    """Returns the dictionary of the column labels or attributes."""
    return [json.loads(text) for text in column.dictionary.to_pylist()]


def without_stale(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Leaves out stale markers, which are no values, and would make NaN of whatever is computed over them."""
    stale = pc.equal(batch["double"].view(pa.int64()), STALE_BITS)
    if HISTOGRAM in batch.schema.names and batch[HISTOGRAM].null_count < len(batch):
        stale = pc.or_kleene(stale, pc.match_substring(batch[HISTOGRAM], f";sum=NaN({STALE_BITS:016x})"))
    if not pc.any(stale).as_py():
        return batch
    return batch.filter(pc.invert(stale).fill_null(True))


def tidy(batches: Iterable[pa.RecordBatch]) -> pa.Table:
    """Gives each label a column, drops the empty columns, and calls the values value if they have one type."""
    gathered = list(batches)
    if not gathered:
        names = pa.dictionary(pa.int32(), pa.string())
        return pa.schema({"class": names, "time": TIME, "value": pa.float64()}).empty_table()
    table = pa.Table.from_batches(gathered)
    labels = table["labels"].combine_chunks()
    sets = label_sets(labels)
    columns = {"class": table["class"].combine_chunks()}
    for key in sorted({key for pairs in sets for key in pairs}):
        columns[column_of(key)] = (
            pa.array([pairs.get(key) for pairs in sets], pa.string()).dictionary_encode().take(labels.indices)
        )
    sent = [name for name in ("time", *PLACE, *KINDS) if name in table.column_names]
    filled = [name for name in sent if table[name].null_count < len(table)]
    uniform = sum(name in KINDS for name in filled) == 1 and HISTOGRAM not in filled  # as value they would be strings
    for name in filled:
        columns["value" if uniform and name in KINDS else name] = table[name]
    return pa.table(columns)


def oldest_first(batches: Iterable[pa.RecordBatch]) -> list[pa.RecordBatch]:
    """Turns a stream around, which copies only the columns that have values."""
    turned = []
    backwards = pa.array([], pa.int32())
    for batch in batches:
        rows = len(batch)
        if rows > len(backwards):
            backwards = pa.array(range(rows - 1, -1, -1), pa.int32())
        order = backwards[len(backwards) - rows :]
        columns = [c if c.null_count == rows else pc.take(c, order, boundscheck=False) for c in batch.columns]
        turned.append(pa.RecordBatch.from_arrays(columns, schema=batch.schema))
    return turned[::-1]


def to_frame(table: pa.Table) -> "pd.DataFrame":
    """Converts without rounding: pandas would make doubles of longs that have gaps, and a gap of NaN."""
    import pandas as pd

    frame: pd.DataFrame = table.to_pandas()
    for name in ("elevation", "long", "double", "boolean"):
        if name in table.column_names and table[name].null_count:
            frame[name] = pd.arrays.ArrowExtensionArray(table[name])
    return frame

"""Tables as lines of the input format, made a column at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from weft._tables import HISTOGRAM, KINDS, PLACE, key_of

TEXT = pa.large_string()


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, TEXT)


def _join(*parts: str | pa.Array) -> pa.Array:
    """Joins row by row. A row with a null part is null."""
    return pc.binary_join_element_wise(*(_text(p) if isinstance(p, str) else p for p in parts), _text(""))


def _plain(column: pa.Array) -> pa.Array:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _escaped(column: pa.Array) -> pa.Array:
    encoded = _plain(column).cast(TEXT).dictionary_encode()
    return pa.array([quote(text, safe="") for text in encoded.dictionary.to_pylist()], TEXT).take(encoded.indices)


def _values(name: str, column: pa.Array) -> pa.Array:
    column = _plain(column)
    kind = column.type
    if pa.types.is_integer(kind):
        return column.cast(pa.int64()).cast(TEXT)
    if pa.types.is_floating(kind):
        column = column.cast(pa.float64())
        text = column.cast(TEXT)  # the shortest that reads back the same, and 1 for 1.0
        text = pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(text, "-")), _join(text, ".0"), text)
        if not pc.all(pc.is_finite(column), min_count=0).as_py():
            nans = pc.is_nan(column).fill_null(False)
            exact = pa.array([f"NaN({bits:016x})" for bits in column.filter(nans).view(pa.uint64()).to_pylist()], TEXT)
            text = pc.replace_with_mask(pc.replace_substring(text, "inf", "Infinity"), nans, exact)
        return text
    if pa.types.is_boolean(kind) or pa.types.is_null(kind):
        return column.cast(TEXT)
    if _is_text(kind) and name == HISTOGRAM:
        column = column.cast(TEXT)
        if not pc.all(pc.match_substring_regex(column, r"^H:\S+$"), min_count=0).as_py():
            raise ValueError(f"column {name!r} holds text that is no histogram, such as H:count=1;positive=0(1)")
        return column
    if _is_text(kind):
        return _join("'", _escaped(column), "'")
    if kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(kind):
        return pa.array([None if v is None else "hex:" + v.hex() for v in column.to_pylist()], TEXT)
    raise TypeError(f"column {name!r} holds {kind}; a value is an integer, a float, a boolean, text or bytes")


def _times(name: str, column: pa.Array) -> pa.Array:
    if column.null_count:
        raise ValueError(f"column {name!r} has rows without a time")
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        try:
            column = column.cast(pa.timestamp("us", getattr(column.type, "tz", None)))
        except pa.ArrowInvalid as error:
            raise ValueError(f"column {name!r} does not fit whole microseconds; round it first: {error}") from None
    elif not pa.types.is_integer(column.type):
        raise TypeError(f"column {name!r} holds {column.type}; a time is a timestamp, a date or integer microseconds")
    return column.cast(pa.int64())


def _places(batch: pa.RecordBatch) -> pa.Array:
    lat, lon, elevation = (batch[name] if name in batch.schema.names else pa.nulls(len(batch)) for name in PLACE)
    if not lat.is_null().equals(lon.is_null()):
        raise ValueError("a row has only one of latitude and longitude")
    try:
        elevation = elevation.cast(pa.int64())
    except pa.ArrowInvalid as error:
        raise ValueError(f"column 'elevation' is in whole millimetres: {error}") from None
    position = _join(lat.cast(pa.float64()).cast(TEXT), ":", lon.cast(pa.float64()).cast(TEXT))
    return _join("/", position.fill_null(""), "/", elevation.cast(TEXT).fill_null(""), " ")


def _pairs(column: pa.MapArray) -> pa.Array:
    """Returns k=v, for each entry that has a value."""
    entries = column.cast(pa.list_(pa.struct({"key": column.type.key_type, "value": column.type.item_type})))
    keys, values = entries.values.flatten()
    pairs = _join(_escaped(keys), "=", _escaped(values), ",").fill_null("")
    lists = pa.ListArray.from_arrays(entries.offsets, pairs)
    return pc.if_else(column.is_valid(), pc.binary_join(lists, _text("")), _text(""))


@dataclass(frozen=True)
class Layout:
    """Says what the columns of a table mean. Client.write explains it."""

    time: str = "time"
    name: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    label_columns: Sequence[str] = ()

    def _is_long(self, schema: pa.Schema) -> bool:
        return self.name is not None or "class" in schema.names

    def columns(self, schema: pa.Schema) -> tuple[list[str], list[str]]:
        """Returns those that hold labels, and those that hold values."""
        if len(set(schema.names)) < len(schema.names):
            raise ValueError(f"two columns have the same name, among {schema.names}")
        for name in (self.time, *self.label_columns):
            if name not in schema.names:
                raise ValueError(f"there is no column {name!r}, only {schema.names}")
        if self.name is not None and "class" in schema.names:
            raise ValueError("there is both a name and a column 'class'; drop one")
        labels = [*self.label_columns]
        rest = [name for name in schema.names if name not in (self.time, "class", *PLACE, *labels)]
        if "labels" in rest and pa.types.is_map(schema.field("labels").type):
            rest.remove("labels")
            labels.insert(0, "labels")
        values = [name for name in rest if name in ("value", *KINDS) or not self._is_long(schema)]
        if not values:
            raise ValueError(f"no column holds values, among {schema.names}; with a class or a name it is 'value'")
        for name in rest:
            kind = schema.field(name).type
            if name in values:
                continue
            if not (_is_text(kind) or pa.types.is_dictionary(kind) or pa.types.is_null(kind)):
                raise ValueError(f"column {name!r} is neither the value nor text: drop it, or list it in label_columns")
            labels.append(name)
        return labels, values

    def lines(self, batch: pa.RecordBatch) -> Iterator[pa.Array]:
        """Yields the lines of each column of values. A null is no point."""
        label_columns, value_columns = self.columns(batch.schema)
        pairs = [
            _pairs(batch[name])
            if pa.types.is_map(batch[name].type)
            else _join(quote(key_of(name), safe=""), "=", _escaped(batch[name]), ",").fill_null("")
            for name in label_columns
        ]
        fixed = ",".join(f"{quote(key, safe='')}={quote(value, safe='')}" for key, value in self.labels.items())
        labels = _join("{", *pairs, fixed, "} ")
        start = _join(_times(self.time, batch[self.time]).cast(TEXT), _places(batch))

        if not self._is_long(batch.schema):
            for name in value_columns:
                yield _join(start, quote(name, safe=""), labels, _values(name, batch[name]), "\n").drop_null()
            return
        if self.name is None and batch["class"].null_count:
            raise ValueError("column 'class' has rows without one")
        classes = _escaped(batch["class"]) if self.name is None else quote(self.name, safe="")
        values = [_values(name, batch[name]) for name in value_columns]
        value = pc.coalesce(*values)
        if sum(len(v) - v.null_count for v in values) > len(value) - value.null_count:
            raise ValueError(f"a row has more than one of {value_columns}, and a point has one value")
        yield _join(start, classes, labels, value, "\n").drop_null()

    def check_distinct(self, table: pa.Table) -> None:
        """Refuses a wide table whose rows would overwrite one another, as when a column of labels is not named."""
        if self._is_long(table.schema) or self.columns(table.schema)[0]:
            return
        if pc.count_distinct(table[self.time], mode="only_valid").as_py() < len(table) - table[self.time].null_count:
            raise ValueError(
                f"rows share a {self.time!r}, so they would overwrite one another: "
                "name the columns that tell them apart in label_columns, or drop the repeats"
            )


def body(lines: pa.Array) -> bytes:
    """Returns lines end to end."""
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), _text(""))
    text: bytes = whole[0].as_buffer().to_pybytes()
    return text

import json
import math
import random
import struct
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

import weft

AWKWARD = "a b,c=d~e{f}'\"%41+\n\\é😀"


def raw(client, selector, **picking):
    batches = list(client.batches(selector, **picking))
    for batch in batches:
        batch.validate(full=True)
    return pa.Table.from_batches(batches)


def test_the_stream_holds_every_kind_and_place(server, token, client):
    lines = "1/45.0:-90.0/7 a{k=v}{u=m} 5\n=2// 2.5\n=3//-1 T\n=4// F\n=5// 'é'\n=6// ''\n=7// hex:00ff\n"
    server.post("update", token, lines.encode())
    table = raw(client, "a{}")
    assert table["time"].cast(pa.int64()).to_pylist() == [7, 6, 5, 4, 3, 2, 1]
    assert [{k: v for k, v in row.items() if v is not None} for row in table.select(range(4, 12)).to_pylist()] == [
        {"binary": b"\x00\xff"},
        {"string": ""},
        {"string": "é"},
        {"boolean": False},
        {"elevation": -1, "boolean": True},
        {"double": 2.5},
        {"latitude": 45.0, "longitude": -90.0, "elevation": 7, "long": 5},
    ]
    assert table.select(range(3)).to_pylist() == [{"class": "a", "labels": '{"k":"v"}', "attributes": '{"u":"m"}'}] * 7


def test_arrow_says_what_json_does(server, token, client):
    r = random.Random(1)
    values = [lambda: r.getrandbits(62), lambda: r.random(), lambda: f"'{'x' * r.randrange(200)}'", lambda: "T"]
    lines = [f"{t}// c{r.randrange(3)}{{n={r.randrange(30)}}} {r.choice(values)()}" for t in range(40_000)]
    server.post("update", token, "\n".join(lines).encode())
    for query, picking in {"": {}, "&count=3": {"count": 3}, "&step=7&dedup": {"step": 7, "dedup": True}}.items():
        listed = json.loads(server.post(f"fetch?selector=~.*{{}}&start=0&end=40000&format=json{query}", token, None))
        table = raw(client, "~.*{}", **picking)
        table = table.set_column(3, "time", table["time"].cast(pa.int64()))
        assert [
            (name, json.loads(labels)["n"], time, next(v for v in rest if v is not None))
            for name, labels, _, time, *rest in zip(*table.to_pydict().values(), strict=True)
        ] == [(s["c"], s["l"]["n"], *point) for s in listed for point in s["v"]]


def test_numbers_keep_their_bits_and_types(client):
    r = random.Random(2)
    doubles = [*struct.unpack("5001d", r.randbytes(40_000) + struct.pack("Q", 0x7FF0000000000002))]
    doubles += [0.0, -0.0, 1.0, -3.0, 1e15, 1e21, 5e-324, 0.1, math.inf, -math.inf, math.nan]
    assert client.write({"time": range(len(doubles) + 1), "d": [None, *doubles]}) == len(doubles)
    assert [struct.pack("d", x) for x in client.fetch("d{}")["value"].to_pylist()] == [
        struct.pack("d", x) for x in doubles
    ]
    longs = [-(2**63), 0, 2**63 - 1]
    client.write({"time": longs, "l": longs})
    table = client.fetch("l{}")
    assert table["value"].to_pylist() == table["time"].cast(pa.int64()).to_pylist() == longs


def test_what_is_fetched_can_be_written(server, client):
    table = pa.table(
        {
            "class": [AWKWARD] * 5,
            AWKWARD: [AWKWARD] * 5,
            "label.time": ["t"] * 5,
            "time": pa.array(range(5), pa.timestamp("us", "UTC")),
            "latitude": [45.0, None, None, None, None],
            "longitude": [90.0, None, None, None, None],
            "elevation": [None, 2**60 + 1, None, None, None],
            "long": [2**60 + 1, None, None, None, None],
            "double": [None, 1.0, None, None, None],
            "boolean": [None, None, False, None, None],
            "string": [None, None, None, AWKWARD, None],
            "binary": [None, None, None, None, b""],
        }
    )
    client.write(table)
    assert client.find("~(?s).*{}") == [weft.Series(AWKWARD, {AWKWARD: AWKWARD, "time": "t"}, {})]
    assert client.fetch("~(?s).*{}").to_pylist() == table.to_pylist()
    other = weft.Client(server.url, server.token("copy"))
    other.write(client.fetch_frame("~(?s).*{}"))
    assert other.fetch("~(?s).*{}").to_pylist() == table.to_pylist()


def test_histograms_come_back_as_histograms(server, token, client):
    text = "H:count=3;sum=1.5;schema=0;positive=1(1,2)"
    stale = "H:count=0;sum=NaN(7ff0000000000002);schema=0"
    server.post("update", token, f"1// h{{}} {text}\n=2// {stale}".encode())
    table = client.fetch("h{}")
    assert table.column_names == ["class", "time", "native_histogram"]
    assert table["native_histogram"].to_pylist() == [text, stale]
    assert client.fetch_frame("h{}")["native_histogram"].tolist() == [text]
    other = weft.Client(server.url, server.token("histograms"))
    other.write(table)
    assert other.fetch("h{}").to_pylist() == table.to_pylist()
    with pytest.raises(ValueError, match="no histogram"):
        other.write(pa.table({"class": ["h"], "time": [1], "native_histogram": ["5"]}))


def test_wide_frames(client):
    times = pd.date_range("2026-03-29 01:00", periods=3, freq="h", tz="Europe/Paris")
    frame = pd.DataFrame({"temp": [1.0, None, 3.5], "state": ["on", "off", None], "room": [1, 1, 2]}, index=times)
    assert client.write(frame, labels={"site": "a b"}, label_columns=["room"]) == 4
    got = client.fetch_frame("temp{}").sort_values("time")
    assert list(got.columns) == ["class", "room", "site", "time", "value"]
    assert got.to_numpy().tolist() == [["temp", "1", "a b", times[0], 1.0], ["temp", "2", "a b", times[2], 3.5]]
    assert client.fetch("state{}")["value"].to_pylist() == ["on", "off"]
    assert client.write(frame["temp"].rename("alone")) == 2
    assert client.fetch("alone{}", count=1)["value"].to_pylist() == [3.5]


def test_a_long_table_and_ranges(client):
    n = 250_000
    hosts = pa.array(["a", "b", None, "c"] * (n // 4))
    assert client.write({"time": range(n), "value": range(n), "host": hosts}, name="n") == n
    got = client.fetch("n{}").sort_by("time")
    assert got["value"].to_pylist() == list(range(n))
    assert got["host"].cast(pa.string()).combine_chunks() == hosts
    assert client.fetch("n{host=a}")["value"].to_pylist() == list(range(0, n, 4))
    end = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=8)
    assert client.fetch("n{host=a}", start=date(1970, 1, 1), end=end)["value"].to_pylist() == [0, 4, 8]
    assert client.fetch("n{host=a}", start="1970-01-01T01:00:00.249990+01:00")["value"].to_pylist() == [249992, 249996]
    assert list(client.fetch_frame("none{}").columns) == ["class", "time", "value"]


def test_labels_in_a_map(client):
    labels = pa.array([{"x": "0"}, {"a": "1", "b": None}, None, {"a": "2", "c": ","}], pa.map_(pa.utf8(), pa.utf8()))
    client.write(pa.table({"time": [1] * 4, "labels": labels, "m": range(4)}).slice(1))
    assert sorted(sorted(s.labels.items()) for s in client.find("m{}")) == [[], [("a", "1")], [("a", "2"), ("c", ",")]]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"when": [1], "a": [1]}, "no column 'time'"),
        ({"time": [1, None], "a": [1, 2]}, "without a time"),
        ({"time": [1.5], "a": [1]}, "a time is a timestamp"),
        ({"time": pa.array([1001], pa.timestamp("ns")), "a": [1]}, "whole microseconds"),
        ({"time": [1, 1], "host": ["a", "b"], "a": [1, 2]}, "label_columns"),
        ({"time": [1], "a": [1], "b": [Decimal("0.1")]}, "column 'b' holds decimal"),
        ({"time": [1], "a": pa.array([2**63], pa.uint64())}, "not in range"),
        ({"time": [1], "a": [1], "latitude": [1.0]}, "only one of latitude"),
        ({"time": [1], "a": [1], "elevation": [1.5]}, "whole millimetres"),
        ({"time": [1], "class": ["a"], "value": [1], "other": [2]}, "column 'other' is neither"),
        ({"time": [1], "class": ["a"], "long": [1], "double": [2.0]}, "more than one of"),
        ({"time": [1, 2], "class": ["a", None], "value": [1, 2]}, "rows without one"),
    ],
)
def test_a_bad_table_stores_nothing(client, data, words):
    with pytest.raises((TypeError, ValueError), match=words):
        client.write(data)
    assert client.find("~.*{}") == []


def test_exec_and_erase(client):
    client.write({"time": [1, 2, 3], "a": [1, 2, 3]})
    assert client.exec("'é' [ $token 'a' {} 9 9 ] FETCH 0 GET VALUES") == [[3, 2, 1], "é"]
    with pytest.raises(weft.WeftError, match="NOSUCH") as failure:
        client.exec("NOSUCH")
    assert failure.value.status == 500
    assert client.erase("a{}", dry_run=True)["points"] == 3
    with pytest.warns(UserWarning, match="no point in the range"):
        assert client.erase("a{}", end=0)["points"] == 0
    receipt = client.erase("a{}", start=2, end=2, ref="R-1", wait=300)
    assert (receipt["points"], receipt["ref"], receipt["state"]) == (1, "R-1", "purged")
    assert client.fetch("a{}")["value"].to_pylist() == [1, 3]
    with pytest.raises(weft.WeftError, match="matches everything"):
        client.erase("~.*{}")
    client.erase("~.*{}", all=True)
    assert client.find("a{}") == []


def test_refusals(server, client):
    with pytest.raises(weft.WeftError, match="lacks the read scope") as failure:
        weft.Client(server.url, server.token("writer", "write")).fetch("a{}")
    assert failure.value.status == 403
    with pytest.raises(weft.WeftError, match="Invalid selector"):
        client.fetch("a{")
    with pytest.raises(TypeError, match="strat"):
        client.fetch("a{}", strat=1)
    with pytest.raises(ValueError, match="after end"):
        client.fetch("a{}", start=2, end=1)


def test_splits_and_a_macro_that_fails_late(client):
    n = 60_000
    client.write({"time": range(n), "value": range(n), "k": [str(i % 3) for i in range(n)]}, name="s")
    splits = client.splits("s{}", parts=6)
    assert len(splits) >= 6
    assert sorted(v for s in splits for b in client.read_split(s) for v in b["long"].to_pylist()) == list(range(n))

    (split,) = client.splits("s{}", whole=True)
    last = raw(client, "s{}", count=1)["labels"][-1].as_py()
    macro = f"DUP LABELS 'k' GET '{json.loads(last)['k']}' == <% 'too late' MSGFAIL %> IFT"
    batches = client.read_split(split, macro=macro)
    assert len(next(batches)) > 0
    with pytest.raises(weft.WeftError, match=r"macro failed on s\{.*too late"):
        list(batches)

"""The client."""

import json
import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

import pyarrow as pa

from weft import _lines, _tables
from weft._erasures import Case, bounds, describe, ranges_of, request_erasure
from weft._holds import Holds
from weft._http import FORM, Transport, WeftError, form
from weft._limits import Limits
from weft._times import MICROSECOND, Time, span
from weft._tokens import Tokens

if TYPE_CHECKING:
    import pandas as pd

# The rows of a table that go in one request.
WRITE_ROWS = 100_000


@dataclass(frozen=True)
class Series:
    """A series that find has listed. name is its class."""

    name: str
    labels: dict[str, str]
    attributes: dict[str, str]


@dataclass(frozen=True)
class Split:
    """A part of a read. Whoever has its text can read that part until it expires."""

    server: str
    region: str
    text: str = field(repr=False)


class Picking(TypedDict, total=False):
    """Which points of each series to read. Both ends are included, and one that is absent is open."""

    start: Time | None
    end: Time | None
    count: int | None
    skip: int
    step: int
    timestep: int | timedelta
    sample: float
    dedup: bool
    consistency: str


def _params(picking: Picking) -> dict[str, object]:
    if unknown := picking.keys() - Picking.__optional_keys__:
        raise TypeError(f"unknown arguments {sorted(unknown)}; there are {sorted(Picking.__optional_keys__)}")
    params = {name: v // MICROSECOND if isinstance(v, timedelta) else v for name, v in picking.items()}
    params["start"], params["end"] = span(picking.get("start"), picking.get("end"))
    return {**params, "format": "arrow", "showerrors": True}


def _table_of(data: Any, time: str) -> pa.Table:
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(data, pandas.DataFrame | pandas.Series):
        return pa.table(data)
    frame = data.to_frame(data.name or "value") if isinstance(data, pandas.Series) else data
    if time not in frame.columns and frame.index.dtype.kind == "M":
        frame = frame.rename_axis(time)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return pa.Table.from_pandas(frame, preserve_index=False)


class Client:
    """Talks to a standalone server or to an Egress. It is safe to share between threads.

    url and token default to WEFT_URL and WEFT_TOKEN. timeout is the seconds of silence to put up with.
    Reads and writes are sent again, up to retries times, after a 503, a 429 or a lost connection.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 300,
        retries: int = 5,
        ca_file: str | None = None,
    ) -> None:
        self.url = url or os.environ.get("WEFT_URL") or "http://127.0.0.1:8080"
        token = (token or os.environ.get("WEFT_TOKEN", "")).strip()
        self._http = Transport(self.url, token, timeout, retries, ca_file)
        self.tokens = Tokens(self._http)
        self.holds = Holds(self._http)
        self.limits = Limits(self._http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections."""
        self._http.close()

    def fetch(self, selector: str, **picking: Unpack[Picking]) -> pa.Table:
        """Returns a row for each point, series by series, oldest first.

        The columns are class, one for each label, time, those of latitude, longitude and elevation that are used,
        and value. Values of several types come in the columns long, double, boolean, string and binary instead,
        and native histograms, as text, in native_histogram.
        """
        return _tables.tidy(_tables.oldest_first(self.batches(selector, **picking)))

    def fetch_frame(self, selector: str, **picking: Unpack[Picking]) -> "pd.DataFrame":
        """Returns what fetch does, for pandas, but without Prometheus's stale markers."""
        batches = map(_tables.without_stale, self.batches(selector, **picking))
        return _tables.to_frame(_tables.tidy(_tables.oldest_first(batch for batch in batches if len(batch))))

    def batches(self, selector: str, **picking: Unpack[Picking]) -> Iterator[pa.RecordBatch]:
        """Yields the server's own batches, newest first, for more points than memory holds."""
        return self._http.batches("fetch", form({"selector": selector, **_params(picking)}).encode(), FORM)

    def splits(
        self,
        selector: str,
        *,
        start: Time | None = None,
        end: Time | None = None,
        points: int | None = None,
        parts: int | None = None,
        whole: bool = False,
        ttl: timedelta | None = None,
    ) -> list[Split]:
        """Cuts a read into splits of at most about that many points, and at least about that many parts.

        whole keeps each series in one split, as a macro or a count needs.
        """
        first, last = span(start, end)
        params = {"selector": selector, "start": first, "end": last, "points": points, "parts": parts, "whole": whole}
        params["ttl"] = None if ttl is None else ttl // MICROSECOND
        text = self._http.read("splits", form(params).encode(), FORM).decode()
        return [Split(*line.split(" ")) for line in text.splitlines()]

    def read_split(
        self, split: Split, *, macro: str | None = None, **picking: Unpack[Picking]
    ) -> Iterator[pa.RecordBatch]:
        """Yields what batches does, for one split. macro is WarpScript that each series goes through."""
        query = form({"macro": macro, **_params(picking)})
        return self._http.batches(f"sfetch?{query}", split.text.encode(), "text/plain")

    def write(
        self,
        data: "pd.DataFrame | pd.Series[Any] | pa.Table | Mapping[str, Any]",
        *,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
        label_columns: Sequence[str] = (),
        time: str = "time",
    ) -> int:
        """Writes a frame or a table, and returns the number of points once they are durable.

        With a column class, or a name, each row is one point, as fetch gives them, and the other columns of text
        are labels. Otherwise each column is the class of that name, unless it is among label_columns.
        labels are added to every series. A null is no point, and nor is the NaN that pandas uses for one.

        A long table takes several requests, so after an error some of it may be stored. Writing it again is safe.
        """
        table = _table_of(data, time)
        columns = [label_columns] if isinstance(label_columns, str) else label_columns
        layout = _lines.Layout(time, name, labels or {}, columns)
        layout.columns(table.schema)
        layout.check_distinct(table)
        points = 0
        for first in range(0, len(table), WRITE_ROWS):
            for batch in table.slice(first, WRITE_ROWS).combine_chunks().to_batches():
                # Every column is encoded before any is sent, so that one of a wrong type stores nothing.
                for lines in list(layout.lines(batch)):
                    self._http.read("update", _lines.body(lines))
                    points += len(lines)
        return points

    def find(self, selector: str, *, limit: int | None = None) -> list[Series]:
        """Lists the series that match."""
        text = self._http.read("find", form({"selector": selector, "limit": limit, "format": "json"}).encode(), FORM)
        return [Series(s["c"], {k: v for k, v in s["l"].items() if k != ".app"}, s["a"]) for s in json.loads(text)]

    def exec(self, script: str) -> list[Any]:
        """Runs WarpScript, in which $token is the client's, and returns the stack, top first. It is sent only once."""
        headers = {"X-Weft-Token-Variable": "token"}
        with self._http.open("exec", script.encode(), headers=headers, repeatable=False) as response:
            stack: list[Any] = json.loads(response.read())
        return stack

    def erase(
        self,
        selector: str | Case,
        *,
        start: Time | None = None,
        end: Time | None = None,
        ref: str = "",
        block: bool = False,
        attributes: bool = False,
        all: bool = False,
        dry_run: bool = False,
        wait: float | None = None,
    ) -> dict[str, Any]:
        """Erases a range or, without start and end, the series. Returns the receipt, or what a dry run found.

        For one case with several selectors, give a mapping of each to its ranges, as pairs, or to None for all of time.
        attributes also takes the series that match only by attribute, and all confirms a selector that matches
        everything. The points are hidden on return. With wait it goes on, for at most that many seconds, until the
        receipt says purged. A receipt's warning is issued as a UserWarning. An error says whether anything was erased.
        """
        request = describe(selector, start, end) | {"ref": ref, "block": block, "all": all, "dryRun": dry_run}
        receipt = request_erasure(self._http, request | {"attributes": attributes})
        if "warning" in receipt and not dry_run:
            warnings.warn(f"erasure {receipt['id']}: {receipt['warning']}", stacklevel=2)
        deadline = monotonic() + (wait or 0)
        while wait is not None and not dry_run and receipt["state"] != "purged":
            if monotonic() >= deadline:
                raise TimeoutError(f"erasure {receipt['id']} is still {receipt['state']}; it goes on by itself")
            sleep(0.25)
            receipt = json.loads(self._http.read(f"erasures/{receipt['id']}", None))
        return receipt

    def erasures(self, *, ref: str | None = None) -> list[dict[str, Any]]:
        """Returns the app's receipts, or those that were made with ref, oldest first."""
        receipts: list[dict[str, Any]] = json.loads(self._http.read(f"erasures?{form({'ref': ref})}", None))
        return receipts

    def export_case(self, case: Case, *, attributes: bool = False) -> list[pa.Table]:
        """Returns what erase would take of a case, for an access request: a table for each selector and range."""
        tables = []
        for selector, ranges in case.items():
            for start, end in ranges_of(selector, ranges):
                params = {"selector": selector, "labelsonly": not attributes, **_params({"start": start, "end": end})}
                batches = self._http.batches("fetch", form(params).encode(), FORM)
                tables.append(_tables.tidy(_tables.oldest_first(batches)))
        return tables

    def ledger(self) -> bytes:
        """Returns what a new deployment must know so that a backup brings nobody back. It needs the admin scope."""
        return self._http.read("erasures/ledger", None)

    def audit(
        self, selector: str | None = None, *, start: Time | None = None, end: Time | None = None
    ) -> list[dict[str, Any]]:
        """Returns the app's accesses in that time, or those that may have touched the series of a selector.

        It needs the audit scope, and raises a WeftError if the trail was tampered with.
        """
        accesses = self._http.lines(f"audit?{form({'selector': selector, **bounds(start, end)})}")
        if flaws := [access["detail"] for access in accesses if access["action"] == "tampered"]:
            raise WeftError(f"the audit trail was tampered with: {'; '.join(flaws)}")
        return accesses

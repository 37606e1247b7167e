"""Asking for an erasure, and finding out what became of one that got no answer."""

import json
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from weft._http import Transport, WeftError
from weft._times import Time, micros

Range = tuple[Time | None, Time | None]
Case = Mapping[str, Sequence[Range] | None]
"""Selectors, each with its ranges or with None for all of time. An end that is None is open."""


def bounds(start: Time | None, end: Time | None) -> dict[str, object]:
    """Returns the fields of a request for the ends that are given."""
    return {key: micros(time) for key, time in (("start", start), ("end", end)) if time is not None}


def ranges_of(selector: str, ranges: Sequence[Range] | None) -> Sequence[Range]:
    """Refuses ranges that say nothing, which would stand for all of time."""
    if ranges is None:
        return [(None, None)]
    if not ranges or any(start is None and end is None for start, end in ranges):
        raise ValueError(f"the ranges of {selector} are empty; for all of time give None")
    return ranges


def describe(what: str | Case, start: Time | None, end: Time | None) -> dict[str, object]:
    """Returns the fields of a request that say what to erase."""
    if isinstance(what, str):
        return {"selector": what, **bounds(start, end)}
    if start is not None or end is not None:
        raise ValueError("start and end go with one selector; in a case each selector has its ranges")
    selectors: list[dict[str, object]] = []
    for selector, ranges in what.items():
        times = {} if ranges is None else {"ranges": [bounds(*pair) for pair in ranges_of(selector, ranges)]}
        selectors.append({"selector": selector, **times})
    return {"selectors": selectors}


def request_erasure(http: Transport, request: Mapping[str, object]) -> dict[str, Any]:
    """Returns the receipt, or what a dry run found."""
    erasure = secrets.token_hex(10)
    body = json.dumps({**request, "id": erasure}).encode()
    try:
        with http.open("erasures", body, "application/json", repeatable=False) as reply:
            answer: dict[str, Any] = json.loads(reply.read())
            return answer
    except WeftError as error:
        refused = error.status is not None and error.status < 500
        if refused or request["dryRun"]:
            raise
        raise WeftError(f"{settle(http, erasure)}. The request failed with: {error}", error.status) from None


def settle(http: Transport, erasure: str) -> str:
    """Withdraws an erasure unless it is recorded, and says which."""
    try:
        with http.open(f"erasures/{erasure}", None, method="DELETE", repeatable=False):
            return "nothing was erased"
    except WeftError as error:
        if error.status == 409:
            return f"erasure {erasure} is recorded and will go on by itself"
        return f"it is not known whether the erasure was recorded; weft erasures withdraw {erasure} settles that"

"""Times as Weft counts them."""

import operator
from datetime import UTC, date, datetime, timedelta

Time = int | str | date
"""Microseconds since 1970, a date or datetime, ISO 8601 text, or "now". One without a zone is UTC."""

FIRST = -(2**63)
LAST = 2**63 - 1
MICROSECOND = timedelta(microseconds=1)


def micros(time: Time) -> int:
    """Returns microseconds since 1970."""
    if isinstance(time, str):
        if time.removeprefix("-").isdecimal():
            return int(time)
        time = datetime.now(UTC) if time == "now" else datetime.fromisoformat(time)
    if not isinstance(time, date):
        return operator.index(time)
    if not isinstance(time, datetime):
        time = datetime(time.year, time.month, time.day, tzinfo=UTC)
    if time.tzinfo is None:
        time = time.replace(tzinfo=UTC)
    return (time - datetime(1970, 1, 1, tzinfo=UTC)) // MICROSECOND


def span(start: Time | None, end: Time | None) -> tuple[int, int]:
    """Returns both ends of a range, of which one that is absent is open."""
    first, last = FIRST if start is None else micros(start), LAST if end is None else micros(end)
    if first > last:
        raise ValueError(f"start ({start}) is after end ({end})")
    return first, last

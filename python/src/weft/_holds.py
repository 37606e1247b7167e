"""Legal holds."""

import json
from typing import Any
from urllib.parse import quote

from weft._erasures import bounds
from weft._http import Transport
from weft._times import Time


class Holds:
    """The legal holds of the client's app. Every call needs the hold scope."""

    def __init__(self, http: Transport) -> None:
        self._http = http

    def add(self, selector: str, *, ref: str, start: Time | None = None, end: Time | None = None) -> dict[str, Any]:
        """Stops erasures, deletes and retention there. Returns the hold, with its id."""
        return self._http.change("holds", {"selector": selector, "ref": ref, **bounds(start, end)})

    def lift(self, hold: str) -> dict[str, Any]:
        """Ends the hold with that id, for good."""
        return self._http.change(f"holds/{quote(hold, safe='')}", None, "DELETE")

    def list(self) -> list[dict[str, Any]]:
        """Returns those in force, oldest first."""
        holds: list[dict[str, Any]] = json.loads(self._http.read("holds", None))
        return holds

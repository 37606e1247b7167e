"""The limits of apps."""

import json
from typing import Any

from weft._http import Transport


class Limits:
    """Every app's limits. Each call needs the admin scope."""

    def __init__(self, http: Transport) -> None:
        self._http = http

    def set(
        self, app: str, *, series: int = 0, rate: int = 0, past: str | None = None, future: str | None = None
    ) -> None:
        """Replaces all the limits of an app, or with "*" of each that has none of its own.

        past and future, such as "90d", bound how far from its arrival a point may be dated. 0 and None are no limit.
        """
        bounds = {name: value for name, value in (("past", past), ("future", future)) if value is not None}
        self._http.change("limits", {"app": app, "series": series, "rate": rate, **bounds})

    def list(self) -> list[dict[str, Any]]:
        """Returns those of each app that has any."""
        limits: list[dict[str, Any]] = json.loads(self._http.read("limits", None))
        return limits

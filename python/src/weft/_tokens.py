"""Making, listing and revoking tokens."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from weft._http import Transport


class Tokens:
    """The tokens of a deployment. Every call needs the admin scope, and app defaults to the client's own."""

    def __init__(self, http: Transport) -> None:
        self._http = http

    def create(
        self,
        scopes: Sequence[str],
        *,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
        capabilities: Mapping[str, str] | None = None,
        ttl: str | None = None,
    ) -> dict[str, Any]:
        """Returns a token of the client's app, under "token", with what it allows: never more than the client's own.

        ttl is a length such as "90d". Without it the token expires with the client's.
        """
        request = {
            "scopes": scopes.split(",") if isinstance(scopes, str) else [*scopes],
            "name": name,
            "labels": dict(labels or {}),
            "capabilities": dict(capabilities or {}),
            "ttl": ttl,
        }
        return self._http.change("tokens", request)

    def revoke(
        self,
        token: str | None = None,
        *,
        app: str | None = None,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
        made_by: str | None = None,
    ) -> dict[str, Any]:
        """Ends a token, given itself or its id, or else all that have a name, labels or a maker and exist by now."""
        if "" in (app, name, made_by):
            raise ValueError("app, name or made_by is empty, which would choose more tokens than was meant")
        request = {"token": token, "app": app, "name": name, "labels": dict(labels or {}), "madeBy": made_by}
        return self._http.change("tokens/revoke", request)

    def list(
        self,
        *,
        app: str | None = None,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
        made_by: str | None = None,
    ) -> list[dict[str, Any]]:
        """Returns the tokens that a server has made or seen, with their last use; without arguments, of every app."""
        params = [(key, value) for key, value in (("app", app), ("name", name), ("madeBy", made_by)) if value]
        params += [("label", f"{key}={value}") for key, value in (labels or {}).items()]
        return self._http.lines(f"tokens?{urlencode(params)}")

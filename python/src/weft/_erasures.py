"""Asking for an erasure, and finding out what became of one that got no answer."""

import json
import secrets
from collections.abc import Mapping
from typing import Any

from weft._http import Transport, WeftError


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

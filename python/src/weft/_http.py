"""Requests, their retries and their errors."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import pyarrow as pa
import urllib3

Params = Mapping[str, object]
FORM = "application/x-www-form-urlencoded"


class WeftError(Exception):
    """A request failed. status is the server's, or None if no whole answer came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def form(params: Params) -> str:
    """Encodes the parameters that are set."""
    return urlencode({name: value for name, value in params.items() if value is not None and value is not False})


class Transport:
    """Calls one server with one token. It is safe to share between threads."""

    def __init__(self, url: str, token: str, timeout: float, retries: int, ca_file: str | None) -> None:
        self._url = url.rstrip("/")
        self._token = token
        self._pool = urllib3.PoolManager(maxsize=8, timeout=timeout, ca_certs=ca_file)
        self._retry = urllib3.Retry(
            total=retries,
            other=0,
            allowed_methods=None,
            status_forcelist=[503],
            backoff_factor=0.1,
            raise_on_status=False,
        )

    def close(self) -> None:
        self._pool.clear()

    @contextmanager
    def open(
        self,
        endpoint: str,
        body: bytes | None,
        content_type: str = "text/plain",
        *,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = True,
        method: str | None = None,
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        """Yields a successful reply, to be read to its end. Without a body or a method the request is a GET."""
        try:
            response = self._pool.request(
                method or ("GET" if body is None else "POST"),
                f"{self._url}/api/v0/{endpoint}",
                body=body,
                headers={"X-Warp10-Token": self._token, "Content-Type": content_type, **(headers or {})},
                retries=self._retry if repeatable else False,
                redirect=False,  # which would take the token along
                preload_content=False,
            )
            with response:
                if response.status >= 300:
                    raise WeftError(response.read().decode(errors="replace").strip(), response.status)
                yield response
        except urllib3.exceptions.HTTPError as error:
            # The text of a MaxRetryError has the address, where a macro may hold tokens.
            cause = error.reason if isinstance(error, urllib3.exceptions.MaxRetryError) else error
            raise WeftError(f"no whole answer from {self._url}: {cause}") from None

    def read(self, endpoint: str, body: bytes | None, content_type: str = "text/plain") -> bytes:
        with self.open(endpoint, body, content_type) as response:
            return response.read()

    def change(self, endpoint: str, request: Params | None, method: str = "POST") -> dict[str, Any]:
        """Sends the fields that are set as JSON, only once, and returns the answer."""
        body = None if request is None else json.dumps({k: v for k, v in request.items() if v is not None}).encode()
        with self.open(endpoint, body, "application/json", method=method, repeatable=False) as response:
            answer: dict[str, Any] = json.loads(response.read())
        return answer

    def lines(self, endpoint: str) -> list[dict[str, Any]]:
        """Returns the objects of an answer that has one on each line."""
        return [json.loads(line) for line in self.read(endpoint, None).splitlines()]

    def batches(self, endpoint: str, body: bytes, content_type: str) -> Iterator[pa.RecordBatch]:
        """Yields the batches of an Arrow stream, and raises if that is cut short."""
        with self.open(endpoint, body, content_type) as response:
            for batch, metadata in pa.ipc.open_stream(response).iter_batches_with_custom_metadata():
                if metadata is not None and b"error" in metadata:
                    raise WeftError(metadata[b"error"].decode(errors="replace"))
                yield batch
            response.read()

"""Starts a standalone server, from the binary TEST_WEFT_BINARY or else one built here."""

import os
import re
import socket
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest
import urllib3

import weft


@dataclass
class Server:
    binary: str
    dir: Path
    url: str

    def token(self, app, scope="read,write,delete"):
        command = [self.binary, "token", "create", "--dir", self.dir, "--app", app, "--scope", scope]
        return subprocess.check_output(command, text=True).strip()

    def post(self, path, token, body):
        reply = urllib3.request("POST", f"{self.url}/api/v0/{path}", body=body, headers={"X-Warp10-Token": token})
        assert reply.status == 200, reply.data
        return reply.data

    def points_sent(self):
        page = urllib3.request("GET", f"{self.url}/metrics").data.decode()
        return int(float(re.search(r"^weft_egress_points_total (.*)$", page, re.MULTILINE)[1]))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    root = tmp_path_factory.mktemp("weft")
    binary = os.environ.get("TEST_WEFT_BINARY")
    if not binary:
        binary = str(root / "weft")
        subprocess.run(["go", "build", "-o", binary, "./cmd/weft"], cwd=Path(__file__).parents[2], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("WEFT_")}
    with subprocess.Popen([binary, "standalone", "--dir", root / "data", "--listen", address], env=environment) as run:
        try:
            retry = urllib3.Retry(1200, status_forcelist=[503], backoff_factor=0.05, backoff_max=0.1)
            urllib3.request("GET", f"http://{address}/ready", retries=retry)
            yield Server(binary, root / "data", f"http://{address}")
        finally:
            run.terminate()


@pytest.fixture
def token(server):
    """A token of an app of the test's own."""
    return server.token(uuid.uuid4().hex)


@pytest.fixture
def client(server, token):
    with weft.Client(server.url, token) as client:
        yield client

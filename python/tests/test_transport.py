"""What the client does when a server misbehaves."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import weft

BUSY = b"HTTP/1.1 503 Busy\r\nRetry-After: 0\r\nConnection: close\r\nContent-Length: 4\r\n\r\nbusy"
DONE = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


@pytest.fixture
def scripted():
    """A client, the bytes that its server is to answer with, and the bodies that this has got."""
    replies, bodies = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.wfile.write(replies.pop(0))

        def do_DELETE(self):
            self.wfile.write(replies.pop(0))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield weft.Client(f"http://127.0.0.1:{server.server_port}", "t", retries=2), replies, bodies
        server.shutdown()


def test_a_write_is_sent_again(scripted):
    client, replies, bodies = scripted
    replies += [BUSY, b"", DONE]
    assert client.write({"time": [1], "a": [2.0]}) == 1
    assert bodies == [b"1// a{} 2.0\n"] * 3
    replies += [BUSY] * 3
    with pytest.raises(weft.WeftError, match="busy"):
        client.write({"time": [1], "a": [2.0]})


def test_a_script_is_sent_once(scripted):
    client, replies, bodies = scripted
    replies += [BUSY, DONE]
    with pytest.raises(weft.WeftError, match="busy"):
        client.exec("1")
    assert bodies == [b"1"]


def test_an_erasure_without_an_answer_says_what_became_of_it(scripted):
    client, replies, _ = scripted
    recorded = DONE.replace(b"200 OK", b"409 Conflict")
    for settled, outcome in [(DONE, "nothing was erased"), (recorded, "is recorded"), (b"", "it is not known")]:
        replies += [b"", settled]
        with pytest.raises(weft.WeftError, match=outcome):
            client.erase("a{}")


def test_a_stream_that_is_cut_short_never_looks_whole(server, token, scripted):
    server.post("update", token, b"1// a{} 1")
    stream = server.post("fetch?selector=a{}&end=1&count=1&format=arrow", token, None)
    client, replies, _ = scripted
    for length in [*range(1, len(stream), 53), len(stream) - 8, len(stream)]:
        replies.append(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (length, stream[:length]))
        with pytest.raises(weft.WeftError, match="no whole answer"):
            client.fetch("a{}")

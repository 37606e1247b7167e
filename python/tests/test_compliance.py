import uuid

import pytest

import weft


@pytest.fixture
def officer(server):
    """A client that may do everything in an app of the test's own."""
    with weft.Client(server.url, server.token(uuid.uuid4().hex, "read,write,delete,admin")) as client:
        yield client


def test_tokens_are_made_listed_and_revoked(server, officer):
    made = officer.tokens.create(["read"], name="kiosk", labels={"site": "a"}, ttl="1d")
    with weft.Client(server.url, made["token"]) as kiosk:
        assert kiosk.find("~.*{}") == []
        [listed] = officer.tokens.list(labels={"site": "a"})
        assert (listed["id"], listed["name"]) == (made["id"], "kiosk")
        assert listed["lastUsed"] is not None
        assert officer.tokens.revoke(name="kiosk")["ids"] == [made["id"]]
        with pytest.raises(weft.WeftError, match="Token revoked"):
            kiosk.find("~.*{}")

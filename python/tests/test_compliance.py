import subprocess
import uuid

import pytest

import weft


@pytest.fixture
def officer(server):
    """A client that may do everything in an app of the test's own."""
    with weft.Client(server.url, server.token(uuid.uuid4().hex, "read,write,delete,hold,audit,admin")) as client:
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


def test_a_case_is_exported_and_erased(server, client, token):
    server.post("update", token, "1// pulse{driver=7} 70\n1// speed{car=12} 1\n=2// 2\n1// fuel{car=13}{driver=7} 9")
    case = {"pulse{driver=7}": None, "~.*{car=12}": [(2, None)], "fuel{driver=7}": [(0, 5)]}
    assert [len(table) for table in client.export_case(case)] == [1, 1, 0]
    with pytest.warns(UserWarning, match="part 3: 1 series match only by attribute"):
        receipt = client.erase(case, ref="DSR 7")
    assert (receipt["series"], receipt["points"]) == (2, 2)
    assert sorted(client.fetch("~.*{}")["value"].to_pylist()) == [1, 9]
    assert [found["id"] for found in client.erasures(ref="DSR 7")] == [receipt["id"]]
    assert client.erasures(ref="DSR 8") == []
    with pytest.raises(ValueError, match="are empty"):
        client.erase({"speed{}": []})


def test_a_hold_stops_an_erasure_until_it_is_lifted(officer):
    officer.write({"time": [1], "speed": [50]}, labels={"car": "12"})
    hold = officer.holds.add("~.*{car=12}", ref="CLAIM-88", end="2026-01-01")
    assert [(held["id"], held["to"]) for held in officer.holds.list()] == [(hold["id"], "2026-01-01T00:00:00Z")]
    with pytest.raises(weft.WeftError, match="CLAIM-88") as refusal:
        officer.erase("speed{}")
    assert refusal.value.status == 409
    officer.holds.lift(hold["id"])
    assert officer.erase("speed{}")["points"] == 1


def test_the_ledger_is_one_that_the_command_takes(server, officer, tmp_path):
    path = tmp_path / "weft.ledger"
    path.write_bytes(officer.ledger())
    assert b"is a whole ledger" in subprocess.check_output(
        [server.binary, "restore", "--check", path, "--dir", server.dir]
    )


def test_the_trail_has_a_read(officer):
    officer.write({"time": [1, 2], "speed": [50, 60]}, labels={"car": "12"})
    officer.fetch("speed{}")
    [access] = officer.audit("~.*{car=12}", start="2020-01-01")
    assert (access["action"], access["series"], access["points"]) == ("read", 1, 2)
    assert officer.audit("~.*{car=13}") == []


def test_a_limit_refuses_a_clock_in_seconds(server, officer):
    app = uuid.uuid4().hex
    officer.limits.set(app, past="90d")
    assert {"app": app, "past": "90d"}.items() <= next(x for x in officer.limits.list() if x["app"] == app).items()
    with weft.Client(server.url, server.token(app)) as device, pytest.raises(weft.WeftError, match="90d"):
        device.write({"time": [1767225600], "speed": [50]})

"""Runs docs/cookbook.md, and checks what each recipe prints against values worked out here from the raw points."""

import ast
import contextlib
import io
import json
import math
import os
import re
import subprocess
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from zoneinfo import ZoneInfo

import pytest

import weft

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/cookbook.md").read_text()
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
DAY = datetime(2026, 3, 30, tzinfo=UTC)
HOUR = timedelta(hours=1)


class Cookbook:
    """The page, once it has been run."""

    def __init__(self, client):
        self.client = client
        self.results = {}

    def run(self, server):
        variables = {}
        for section in PAGE.split("\n## "):
            title = section.partition("\n")[0]
            self.results[title] = []
            for language, code, shown in BLOCK.findall(section):
                printed = run_python(code, variables) if language == "python" else run_shell(code, server)
                if shown:
                    assert printed.strip() == shown.strip(), title
                    self.results[title].append(ast.literal_eval(shown) if language == "python" else json.loads(shown))

    def points(self, name, label):
        """Returns the stored points of a class, oldest first, by the value of a label."""
        found = defaultdict(list)
        for row in self.client.fetch(name + "{}").to_pylist():
            found[row[label]].append(row)
        assert found
        return found


def run_python(code, variables):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, variables)
    return printed.getvalue()


def run_shell(code, server):
    code = code.replace("http://127.0.0.1:8080", server.url)
    script = f'set -euo pipefail\nweft() {{ "$BINARY" "$@"; }}\n{code}'
    return subprocess.check_output(["bash", "-c", script], text=True, env={**os.environ, "BINARY": server.binary})


@pytest.fixture(scope="module")
def cookbook(server, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cookbook")
    (directory / "examples").symlink_to(ROOT / "examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        patch.setenv("WEFT_URL", server.url)
        patch.setenv("WEFT_TOKEN", server.token("cookbook"))
        with weft.Client() as client:
            page = Cookbook(client)
            page.run(server)
            yield page


def values(rows, after, until):
    return [row["value"] for row in rows if after < row["time"] <= until]


def test_every_recipe_has_a_check(cookbook):
    checked = re.findall(r'cookbook\.results\["(.*?)"\]', Path(__file__).read_text())
    assert {title for title, results in cookbook.results.items() if results} == set(checked)
    assert sum(map(len, cookbook.results.values())) == PAGE.count("```text")


def test_energy(cookbook):
    used, quarters = Counter(), Counter()
    for before, after in pairwise(cookbook.points("meter.energy", "meter")["m1"]):
        day = str(before["time"].astimezone(ZoneInfo("Europe/Paris")).date())
        used[day] += after["value"] - before["value"]
        quarters[day] += 1
    assert list(quarters.values()) == [96, 92, 96]
    assert cookbook.results["Energy for each local day"] == [[used], used]


def kilometres(a, b):
    """Returns the distance along a great circle."""
    north, east = (math.radians(b[key] - a[key]) for key in ("latitude", "longitude"))
    narrowing = math.cos(math.radians(a["latitude"])) * math.cos(math.radians(b["latitude"]))
    return 2 * 6371 * math.asin(math.sqrt(math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2))


def test_distance(cookbook):
    tracks = cookbook.points("van.speed", "van")
    driven = {van: sum(kilometres(a, b) for a, b in pairwise(rows)) for van, rows in tracks.items()}
    assert cookbook.results["Distance for each vehicle"] == [[pytest.approx(driven, abs=0.1)]]


def is_inside(row, ring):
    """Tells whether a point is on the left of every side of a convex ring that runs anticlockwise."""
    x, y = row["longitude"], row["latitude"]
    return all((bx - ax) * (y - ay) > (by - ay) * (x - ax) for (ax, ay), (bx, by) in pairwise(ring))


def test_geofence(cookbook):
    corners = re.search(r"POLYGON \(\((.*?)\)\)", PAGE)[1]
    ring = [tuple(map(float, corner.split())) for corner in corners.split(",")]
    inside = sum(is_inside(row, ring) for row in cookbook.points("van.speed", "van")["v1"])
    assert f"The area has {inside} of them." in PAGE
    [[counts]] = cookbook.results["A geofence"]
    assert counts["coarse"][0] < counts["fine"][0] <= inside <= counts["fine"][1] < counts["coarse"][1]
    assert counts["fine"] == pytest.approx([inside, inside], rel=0.01)


def test_top_ten(cookbook):
    machines = cookbook.points("machine.energy", "machine")
    totals = Counter({machine: sum(values(rows, DAY, DAY + 24 * HOUR)) for machine, rows in machines.items()})
    [[shown]] = cookbook.results["Top ten"]
    assert len(totals) > 10
    assert list(shown.items()) == totals.most_common(10)


def test_gaps(cookbook):
    gaps = []
    for room, rows in sorted(cookbook.points("room.temp", "room").items()):
        for before, after in pairwise([DAY, *(row["time"] for row in rows), DAY + 24 * HOUR]):
            if after - before > HOUR / 2:
                gaps.append([room, f"{before:%Y-%m-%dT%H:%M:%S.%f}Z", (after - before) // timedelta(minutes=1)])
    assert len(gaps) == 2
    assert cookbook.results["Gaps"] == [[gaps]]


def energy_per_part(cookbook, after, until):
    energy, parts = (cookbook.points(name, "machine") for name in ("machine.energy", "machine.parts"))
    return {name: sum(values(energy[name], after, until)) / sum(values(parts[name], after, until)) for name in energy}


def test_join(cookbook):
    halves = [energy_per_part(cookbook, start, start + 12 * HOUR) for start in (DAY, DAY + 12 * HOUR)]
    ratios = {machine: [round(half[machine]) for half in halves] for machine in ("m10", "m11")}
    script, promql = cookbook.results["Joining two metrics"]
    assert script == [ratios]
    assert {one["metric"]["machine"]: [int(v) for _, v in one["values"]] for one in promql["data"]["result"]} == ratios


def test_rollup(cookbook):
    lab = cookbook.points("room.temp", "room")["lab"]
    hours = [values(lab, DAY + n * HOUR, DAY + (n + 1) * HOUR) for n in range(4)]
    assert [len(hour) for hour in hours] == [6, 7, 6, 6], "the second has the late point"
    assert cookbook.results["A rollup that late points do not spoil"] == [[pytest.approx(list(map(fmean, hours)))]]


def test_alert(cookbook):
    now = DAY + timedelta(hours=23, minutes=55)
    problems = {}
    for room, rows in cookbook.points("room.temp", "room").items():
        recent = values(rows, now - HOUR / 2, now)
        if not recent:
            problems[room] = "silent"
        elif min(recent) > 28:
            problems[room] = "hot"
        else:
            assert max(recent) > 28, "the room without a problem has one hot reading"
    [reply] = cookbook.results["An alert"]
    assert {one["metric"]["room"]: one["metric"]["problem"] for one in reply["data"]["result"]} == problems
    assert len(problems) == 2


def test_sql(cookbook):
    ratios = energy_per_part(cookbook, DAY + 12 * HOUR - timedelta(microseconds=1), DAY + 24 * HOUR)
    ranked = sorted(((machine, int(ratio)) for machine, ratio in ratios.items()), key=lambda row: (-row[1], row[0]))
    assert cookbook.results["SQL on an export"] == [ranked[:3]]

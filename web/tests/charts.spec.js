import fc from "fast-check";
import { button, expect, hover, inkOf, test } from "./fixtures.js";

const start = Date.UTC(2026, 0, 1) * 1000;
const [minute, hour, day] = [60e6, 3600e6, 864e8];

/** Returns the lines of a series that has a point at each of some times after the start. */
function linesOf(name, times, valueAt, placeAt = () => "") {
  return times.map((time, i) => `${start + time}/${placeAt(i)}/ ${name} ${valueAt(i, time)}`).join("\n");
}

function every(step, from, to) {
  return Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, i) => from + i * step);
}

/** Returns what each legend shows: the name, the value and the time in microseconds after the start. */
async function readings(page) {
  const rows = await page.evaluate(async () => {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return [...document.querySelectorAll(".legend li")].map((row) =>
      [".name", "b", "time"].map((part) => row.querySelector(part)?.textContent),
    );
  });
  return rows.map(([name, value, time]) => {
    const [, seconds, fraction = ""] = time.match(/^at (\S+ [\d:]+)(?:\.(\d+))?$/) ?? [];
    const tick = Date.parse(`${seconds?.replace(" ", "T")}Z`) * 1000 + Number(fraction.padEnd(6, "0"));
    return { name: name.replace(/^\d+\. /, "").trim(), value, time: tick - start };
  });
}

test.use({ timezoneId: "UTC" });

test("every value in a legend is the stored value at the time beside it", async ({ page, weft, open }) => {
  const shapes = fc.record({
    points: fc.constantFrom(1, 7, 300, 30_000),
    gap: fc.integer({ min: 0, max: 3 }),
    seed: fc.integer({ min: 1, max: 1e6 }),
  });
  const kinds = [(n) => String(n % 1000), (n) => `${n % 97}.25`, (n) => `'state${n % 3}'`];
  const stored = new Map();
  for (const [i, { points, gap, seed }] of fc.sample(shapes, { seed: 1, numRuns: 12 }).entries()) {
    const noise = (n) => (seed * (n + 1) * 7919) % 1_000_003;
    const step = Math.floor(((3 + (seed % 4)) * day) / points);
    const times = Array.from({ length: points }, (_, n) => n * step + (noise(n) % step) + (n > points / 2 ? gap * day : 0));
    const valueAt = (n) => kinds[i % 3](noise(n));
    await weft.write(linesOf(`c${i % 2}{n=${i}}`, times, valueAt));
    stored.set(`n=${i}`, new Map(times.map((time, n) => [time, valueAt(n).replaceAll("'", "")])));
  }
  await open();
  await expect(page.locator(".legend li")).toHaveCount(12);
  await expect(page.getByText("reduced for the chart").first()).toBeVisible();

  const seen = new Set();
  for (const thousandths of fc.sample(fc.noBias(fc.integer({ min: 1, max: 999 })), { seed: 2, numRuns: 60 })) {
    await hover(page, thousandths / 1000);
    for (const { name, value, time } of await readings(page)) {
      expect(value, `${name} at ${time}`).toBe(stored.get(name).get(time));
      if (value) seen.add(`${name} ${time}`);
    }
  }
  expect(seen.size).toBeGreaterThan(150);
});

test("a gap is no line, and a sensor that is dead has no value", async ({ page, weft, open }) => {
  await weft.write(linesOf("level{n=gap}", [...every(minute, 0, 3 * day), ...every(minute, 6 * day, 10 * day)], (i) => i % 50));
  await weft.write(linesOf("other{n=dead}", every(minute, 0, 9 * day), () => 7));
  await open();
  await expect.poll(() => inkOf(page, [0.1, 0.3])).toBeGreaterThan(500);
  expect(await inkOf(page, [0.38, 0.58])).toBe(0);
  await hover(page, 0.45);
  await expect(page.locator(".legend li")).toHaveText([/no point here/, /7 at 2026-01-05 1[12]/]);
  await hover(page, 0.97);
  await expect(page.locator(".legend li")).toHaveText([/at 2026-01-10 1[67]/, /no point here/]);
});

test("late in a band, the legend has that band's value", async ({ page, weft, open }) => {
  await weft.write(linesOf("door{}", [0, hour, 9 * hour, 10 * hour], (i) => (i % 2 ? "'closed'" : "'open'")));
  await open();
  await hover(page, 0.88);
  await expect(page.locator(".legend li")).toHaveText([/closed at 2026-01-01 01:00:00/]);
});

test("a van has one colour in every chart, and on the track", async ({ page, weft, open }) => {
  await weft.write(
    ["battery{van=b}", "battery{van=c}", "speed{van=a}", "speed{van=c}"].map((name) => `${start}/1:1/ ${name} 1`).join("\n"),
  );
  await open();
  const colours = () => page.locator(".swatch").evaluateAll((swatches) => swatches.map(({ style }) => style.background));
  await expect(page.locator(".swatch")).toHaveCount(4);
  const charted = await colours();
  expect([new Set(charted).size, charted[1]]).toEqual([3, charted[3]]);
  await button(page, "Track").click();
  await expect(page.locator(".followed")).toHaveCount(4);
  expect(await colours()).toEqual(charted);
});

test("a long track keeps to the roads, and a time without points is no road", async ({ page, weft, open }) => {
  // Each day a van goes once round a square within an hour, at a steady speed. In the end it turns up elsewhere.
  const times = every(minute, 0, 30 * day);
  const placeAt = (i) => {
    const along = (i % 1440) / 15;
    const [x, y] = [along, along - 1].map((t) => Math.max(0, Math.min(1, t, 3 - t)));
    return `${(y / 100).toFixed(6)}:${(x / 100).toFixed(6)}`;
  };
  await weft.write(`${linesOf("speed{}", times, () => 40, placeAt)}\n${start + 33 * day}/0.005:0.005/ speed{} 0`);
  await open("explore?as=track");
  const moves = (await page.locator(".followed").getAttribute("d")).match(/[ML][^ML]+/g);
  const places = moves.map((move) => move.slice(1).split(" ").map(Number));
  const lines = places
    .slice(1)
    .flatMap(([x, y], i) => (moves[i + 1][0] === "L" ? [[x - places[i][0], y - places[i][1]].map(Math.abs)] : []));
  expect(lines.filter(([dx, dy]) => Math.min(dx, dy) > 1)).toEqual([]);
  expect(lines.reduce((length, [dx, dy]) => length + dx + dy, 0) / (4 * 448)).toBeCloseTo(30, 0);
  await expect(page.locator(".leapt")).toHaveAttribute("d", /^M[^M]+$/);
  await expect(page.locator("figcaption")).toContainText("dashes are times without points");
});

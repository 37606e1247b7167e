import { writeFile } from "node:fs/promises";
import { button, download, expect, inkOf, test } from "./fixtures.js";

const start = Date.UTC(2026, 0, 1) * 1000;

test("an empty server shows how to send a point, and then the point", async ({ page, weft, open }) => {
  await open("", `export WEFT_TOKEN=${weft.token}`);
  await expect(page.getByText(/curl -H .* \$WEFT_URL\/api\/v0\/update/)).toBeVisible();
  await weft.write("// pressure{} 1013");
  await expect(page.locator(".legend")).toContainText("1013");
});

test(
  "an imported file is found by completion, charted, zoomed, listed and downloaded",
  { tag: "@main" },
  async ({ page, weft, open }, info) => {
    const rows = Array.from({ length: 250 }, (_, i) => `${new Date(start / 1000 + i * 60_000).toISOString()};${i},5;${i % 7}`);
    await writeFile(info.outputPath("in.csv"), ["time;temperature;humidity", ...rows].join("\n"));
    await weft.run("import", info.outputPath("in.csv"), "--label", "room=living room");
    await weft.write(`${start}// temperature{room=living%20room,floor=1} 7`);
    await open();

    const search = page.getByRole("combobox", { name: "Search series" });
    for (const [typed, offered] of [
      ["te", "temperature"],
      ["ro", "room"],
      ["l", "living room"],
    ]) {
      await search.pressSequentially(typed);
      await expect(page.getByRole("listbox").getByRole("option")).toHaveText([new RegExp(`^${offered} `)]);
      await search.press("ArrowDown");
      await search.press("Enter");
    }
    await expect(search).toHaveValue("temperature{room=living%20room}");
    await expect(page.getByRole("checkbox")).toHaveCount(2);
    await expect(page.locator(".busy")).toHaveCount(0);
    await page.getByRole("checkbox", { name: "floor=1" }).click();
    await expect(page.locator("figcaption")).toHaveText(["temperature 250 points"]);
    await expect.poll(() => inkOf(page)).toBeGreaterThan(800);

    await button(page, "Table").click();
    await expect(page.locator("tbody tr").first().getByRole("cell")).toHaveText([
      "2026-01-01 05:09:00",
      "249.5",
      "temperature {room=living room}",
    ]);
    await button(page, "Older").click();
    await expect(page.locator("tbody tr").first()).toContainText("149.5");
    await button(page, "Older").click();
    await expect(page.locator("tbody tr")).toHaveCount(50);
    const csv = (await download(page, "Download CSV")).trim().split("\n");
    expect([csv.length, csv[0], csv[1]]).toEqual([
      251,
      "time,class,value,latitude,longitude,elevation,room",
      "2026-01-01T04:09:00Z,temperature,249.5,,,,living room",
    ]);

    await button(page, "Chart").click();
    const area = await page.locator(".u-over").boundingBox();
    await page.mouse.move(area.x + area.width * 0.402, area.y + 50);
    await page.mouse.down();
    await page.mouse.move(area.x + area.width * 0.6, area.y + 50, { steps: 4 });
    await page.mouse.up();
    await expect(page.locator("figcaption")).toHaveText(/temperature (49|50) points/);
    await page.reload(); // the address holds the view
    await expect(page.locator("figcaption")).toHaveText(/temperature (49|50) points/);
    await page.goBack();
    await expect(page.locator("figcaption")).toHaveText("temperature 250 points");

    await button(page, "Custom").click();
    await page.getByLabel("From (Europe/Paris)").fill("2026-01-01T01:10");
    await page.getByLabel("To (Europe/Paris)").fill("2026-01-01T01:19");
    await button(page, "Apply").click();
    await expect(page.locator(".legend")).toContainText("19.5");
    await expect(page.locator("figcaption")).toHaveText("temperature 10 points");
  },
);

test("a live point arrives, and so does a new series", { tag: "@main" }, async ({ page, weft, open }) => {
  await weft.write("// level{tank=a} 1");
  await open();
  await button(page, "Live").click();
  await expect(button(page, "15m")).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator("figcaption")).toHaveText("level 1 point");
  await weft.write("// level{tank=a} 4242");
  await expect(page.locator(".legend")).toContainText("4242");
  await weft.write("// level{tank=b} 777");
  await expect(page.locator(".legend")).toContainText("777");
});

test("values of every type show exactly, and positions as a track", async ({ page, weft, open }) => {
  const values = ["9007199254740993", "42.0", "NaN", "-Infinity", "T", "'NaN, \"1.0\"'"];
  await weft.write(values.map((value, i) => `${start + i}/0:${i % 2 ? -179.99 : 179.99}/1500 odd{} ${value}`).join("\n"));
  await open();
  await expect(page.locator("figcaption")).toHaveText(["odd 4 points", "odd 2 points"]);
  await button(page, "Track").click();
  await expect(page.getByRole("img", { name: "The tracks" })).toContainText("500 m"); // not once around the world
  await page.getByLabel("Time zone").selectOption("UTC");
  await button(page, "Table").click();
  await expect(page.locator("tbody td:nth-child(2)")).toHaveText(['NaN, "1.0"', "true", "-Infinity", "NaN", "42.0", "9007199254740993"]);
  await expect(page.locator("tbody tr").first().getByRole("cell")).toHaveText([
    "2026-01-01 00:00:00.000005",
    'NaN, "1.0"',
    "odd",
    "0.000000",
    "-179.990000",
    "1.5",
  ]);
});

test("a chart of ten million points takes under a megabyte, and keeps its one spike", async ({ page, weft, open }) => {
  for (let part = 0; part < 10; part++) {
    const lines = Array.from(
      { length: 1e6 },
      (_, i) =>
        `${start + (part * 1e6 + i) * 1e6}//${i ? "" : " big{}"} ${part === 7 && i === 1234 ? 9000.5 : ((i * 7919) % 10007) / 100 + 0.001}`,
    );
    await weft.write(lines.join("\n="));
  }
  let received = ""; // uncompressed
  await page.route("**/api/**", async (route) => {
    const response = await route.fetch();
    received += await response.text();
    await route.fulfill({ response });
  });
  await open();
  await expect(page.locator("figcaption")).toHaveText("big 10,000,000 points, reduced for the chart");
  await expect.poll(() => inkOf(page)).toBeGreaterThan(800);
  console.log(`The API sent ${received.length} bytes.`);
  expect(received.length).toBeLessThan(1e6);
  expect(received.includes(`[${start + 7_001_234e6},9000.5]`)).toBe(true);
});

test("a search is read as people type it, and the ticks stay", async ({ page, weft, open }) => {
  const vans = ["speed", "battery"].flatMap((name) => [1, 2].map((n) => `1// demo.${name}{van=v${n}} ${n}`));
  await weft.write([...vans, "1// temp{room=living%20room} 20", "1// temp{room=living} 21"].join("\n"));
  await open();
  const search = page.getByRole("combobox", { name: "Search series" });
  const listed = page.locator(".series details :is(summary b, label)");
  for (const [typed, found] of Object.entries({
    v1: ["demo.battery", "van=v1", "demo.speed", "van=v1"],
    "speed v1": ["demo.speed", "van=v1"],
    "speed battery": ["demo.battery", "van=v1", "van=v2", "demo.speed", "van=v1", "van=v2"],
    "room=living room": ["temp", "room=living room"],
    "demo.*": ["demo.battery", "van=v1", "van=v2", "demo.speed", "van=v1", "van=v2"],
    "Room = LIVING": [],
    "room = LIVING temp": ["temp", "room=living"],
    "speed{van=v1}": ["demo.speed", "van=v1"],
  })) {
    await search.fill(typed);
    if (typed.includes("{")) await search.press("Enter"); // words need none
    await expect(listed, typed).toHaveText(found);
  }

  await button(page, "All").first().click();
  await search.fill("room=living");
  await page.getByRole("checkbox", { name: "room=living" }).click();
  await expect(page.locator("figcaption b")).toHaveText(["demo.speed", "temp"]);
  await page.getByRole("group", { name: "Also ticked" }).getByRole("checkbox", { name: "demo.speed {van=v1}" }).click();
  await expect(page.locator("figcaption b")).toHaveText(["temp"]);
});

test("every class is listed, and a 21st series leaves twenty shown", async ({ page, weft, open }) => {
  const some = (name, n) => Array.from({ length: n }, (_, i) => `1// ${name}{n=${i}} 1`);
  await weft.write(some("a", 21).join("\n"));
  await open();
  await expect(page.locator(".legend li")).toHaveCount(20);
  await weft.write([...some("b", 300), ...some("z", 2)].join("\n"));
  await page.reload();
  await expect(page.locator("summary b")).toHaveText(["a", "b", "z"]);
  await page.locator("summary", { hasText: "z" }).click();
  await expect(page.getByRole("checkbox")).toHaveCount(2);
});

test("a ticked series without points in the range says so, and offers its own", async ({ page, weft, open }) => {
  await weft.write(`${start}// old{} 1\n=${start + 60e6}// 2\n// new{} 3`);
  await open("explore?last=1h");
  await expect(page.locator("figcaption b")).toHaveText(["new"]);
  const without = page.getByRole("region", { name: "Without points" });
  await expect(without.getByRole("listitem")).toHaveText([/^old/]);
  await button(page, "Show its range").click();
  await expect(page.locator("figcaption")).toHaveText(["old 2 points"]);
});

test("the CSV and the table of a preset range have the rows that are on screen, however late", async ({ page, weft, open }) => {
  const now = Date.now();
  await weft.write(`${(now - 10 * 60e3) * 1000}// level{} 1\n=${(now - 60e3) * 1000}// 2`);
  await open("explore?last=15m");
  await expect(page.locator("figcaption")).toHaveText("level 2 points");
  await page.clock.setFixedTime(now + 10 * 60e3);
  expect((await download(page, "Download CSV")).trim().split("\n")).toHaveLength(3);
  await page.clock.setFixedTime(now + 20 * 60e3);
  await button(page, "Table").click();
  await expect(page.locator("tbody tr")).toHaveCount(2);
});

test("a custom range stays the same times when the zone changes", async ({ page, weft, open }) => {
  await weft.write(`${start}// level{} 1\n=${start + 3600e6}// 2`);
  await open();
  await button(page, "Custom").click();
  await page.getByLabel("From (Europe/Paris)").fill("2026-01-01T00:30");
  await page.getByLabel("To (Europe/Paris)").fill("2026-01-01T01:30");
  await page.getByLabel("Time zone").selectOption("UTC");
  await expect(page.getByLabel("From (UTC)")).toHaveValue("2025-12-31T23:30");
  await button(page, "Apply").click();
  await expect(page.locator(".legend")).toContainText("1 at 2026-01-01 00:00:00");
});

test("a double click sends one point", async ({ page, weft, open }) => {
  await open();
  await button(page, "Send this point now").dblclick({ delay: 20 });
  await expect(page.locator("figcaption")).toHaveText("temperature 1 point");
  expect((await weft.run("fetch", "temperature", "--count", "9")).split("\n")).toHaveLength(1);
});

import { writeFile } from "node:fs/promises";
import { button, confirmWith, download, expect, findByLabel, goTo, test } from "./fixtures.js";

const hour = 3600e6;
const start = Date.UTC(2026, 2, 1) * 1000;

function find(page, value) {
  return findByLabel(page, "user", value);
}

function ask(page) {
  return page.getByRole("button", { name: /^Erase .*…/ }).click();
}

async function confirm(page) {
  await ask(page);
  await confirmWith(page, "Erase");
  await expect(page.getByRole("article").getByRole("status")).toHaveText("purged");
}

function erase(weft, request) {
  return weft.post("erasures", JSON.stringify(request));
}

test(
  "a person's series are found, exported and erased through to a receipt that verifies",
  { tag: "@main" },
  async ({ page, weft, open }, info) => {
    await weft.write(
      [
        `${start}// steps{user=a%2C1} 10`,
        `=${start + hour}// 20`,
        `${start}// line%0Abreak{user=a%2C1} '=1+1'`,
        `${start}// steps{user=a} 30`,
      ].join("\n"),
    );
    await open("erase", await weft.newToken("read,delete"));
    await find(page, "a,1");
    await expect(page.getByRole("definition")).toHaveText(["2", "3", "2026-03-01 01:00:00", "2026-03-01 02:00:00"]);
    expect(await download(page, "Export as CSV")).toContain(`2026-03-01T00:00:00Z,"line\nbreak",'=1+1,,,,"a,1"`);

    await page.getByRole("button", { name: "Erase 3 points…" }).click();
    await page.keyboard.press("Escape");
    await page.getByRole("combobox", { name: "Value" }).fill("someone else");
    await expect(page.getByText("3. Erase it")).toBeHidden();
    await find(page, "a,1");
    await page.getByLabel("Your case number").fill("DSR-7");
    await page.getByLabel("Also block").check();
    await confirm(page);
    await expect(page.getByRole("article")).not.toContainText("a,1");
    await writeFile(info.outputPath("receipt.json"), await download(page, "Download JSON"));
    await weft.run("erasures", "verify", info.outputPath("receipt.json"));

    await weft.write("// steps{user=a%2C1} 40");
    expect(await weft.run("find", "~(?s).*{}")).toMatch(/^steps\{.app=[\w-]+,user=a\}(\{\})?$/);
    await page.getByRole("link", { name: "All erasures" }).click();
    await expect(page.getByLabel("Receipts, table").getByRole("row", { name: /DSR-7/ })).toContainText("purged");
    await button(page, "Lift…").click();
    await button(page, "Lift").click();
    await expect(page.getByText("No writes are blocked.")).toBeVisible();
  },
);

test("a series that matches only by attribute is erased only if that is ticked", async ({ page, weft, open }) => {
  await weft.write(`${start}// steps{user=c} 1\n${start}// speed{vin=pool}{user=c} 2`);
  await open("", await weft.newToken("delete"));
  await find(page, "c");
  await expect(page.getByText("speed{vin=pool}{user=c}")).toBeVisible();
  await expect(page.getByRole("button", { name: "Erase 1 point…" })).toBeVisible();
  await page.getByLabel("Also erase the 1 series matched by attribute").click();
  await expect(page.getByRole("button", { name: "Erase 2 points…" })).toBeVisible();
  await page.getByLabel("Also erase the 1 series matched by attribute").click();
  await expect(page.getByRole("button", { name: "Erase 1 point…" })).toBeVisible();
  await confirm(page);
  await expect(page.getByRole("article")).toContainText("1 series match only by attribute, and are not erased");
  expect(await weft.run("find")).toContain("speed");
});

test("a day is the user's own, whole, even when the clocks change", async ({ page, weft, open }) => {
  const midnight = Date.UTC(2026, 2, 28, 23) * 1000; // in Paris, before a day of 23 hours
  await weft.write([-1, 0, 23 * hour - 1, 23 * hour].map((after, i) => `${midnight + after}// steps{user=b} ${i}`).join("\n"));
  await open("", await weft.newToken("delete"));
  await page.getByLabel("First day").fill("2026-03-29");
  await page.getByLabel("Last day").fill("2026-03-29");
  await find(page, "b");
  await expect(page.getByText("To export the data you need a token with the read scope.")).toBeVisible();
  await confirm(page);
  expect((await weft.run("fetch", "steps", "--start", "0")).match(/\d$/gm)).toEqual(["3", "0"]);
});

test("after a change of zone, the days are counted and erased in the new one", async ({ page, weft, open }) => {
  await weft.write(`${start - hour / 2}// steps{user=b} 1\n=${start + 23.5 * hour}// 2\n=${start + 23.6 * hour}// 3`);
  await open("erase");
  await page.getByLabel("First day").fill("2026-03-01");
  await page.getByLabel("Last day").fill("2026-03-01");
  await find(page, "b");
  await expect(button(page, "Erase 1 point…")).toBeVisible();
  await page.getByLabel("Time zone").selectOption("UTC");
  await expect(button(page, "Erase 2 points…")).toBeVisible();
  await confirm(page);
  expect((await weft.run("fetch", "steps", "--start", "0")).match(/\d$/gm)).toEqual(["1"]);
});

test("a shift is erased to the minute", async ({ page, weft, open }) => {
  await weft.write(
    [5 * hour - 1, 5 * hour, 13 * hour - 1, 13 * hour].map((after, i) => `${start + after}// speed{user=s} ${i}`).join("\n"),
  );
  await open("erase");
  for (const [label, text] of Object.entries({
    "First day": "2026-03-01",
    "Last day": "2026-03-01",
    "Begins at": "06:00",
    "Ends at": "14:00",
  }))
    await page.getByLabel(label).fill(text);
  await find(page, "s");
  await confirm(page);
  expect((await weft.run("fetch", "speed", "--start", "0")).match(/\d$/gm)).toEqual(["3", "0"]);
});

test("a case in two parts has one receipt, which says what its block covers and when that is lifted", async ({ page, weft, open }) => {
  await weft.write(`${start}// steps{user=d} 1\n${start}// speed{car=12} 2\n=${start + 48 * hour}// 3`);
  await open("erase");
  await find(page, "d");
  await page.getByLabel("Your case number").fill("DSR-9");
  await page.getByLabel("Also block what these devices send from now on").check();
  await button(page, "Add a part").click();
  const second = page.getByRole("group", { name: "Part 2" });
  await second.getByLabel("Last day").fill("2026-03-01");
  await findByLabel(second, "car", "12");
  await expect(page.getByLabel("Your case number"), "Find keeps it").toHaveValue("DSR-9");
  await expect(page.getByLabel("points of other days are stored as before")).toBeChecked();
  expect((await download(page, "Export part 2 as CSV")).trim().split("\n")).toHaveLength(2);
  await confirm(page);
  const sheet = page.getByRole("article");
  await expect(sheet).toContainText("Part 2 (UTC)until 2026-03-01 22:59:59: 1 point in 1 series");
  await expect(sheet).toContainText("Later writesblocked for the erased times only");
  expect((await weft.run("fetch", "~.*", "--start", "0")).match(/\d$/gm)).toEqual(["3"]);

  const [first, other] = JSON.parse(await weft.run("blocks", "list"));
  await weft.run("blocks", "lift", first.id);
  await expect(sheet).toContainText("lifted for 1 of 2 parts");
  await weft.run("blocks", "lift", other.id);
  await expect(sheet).toContainText("the block has been lifted");
  await page.emulateMedia({ media: "print" });
  await expect(button(page, "Print")).toBeHidden();
  await expect(page.getByText("DSR-9")).toBeVisible();
});

test("a lift names the blocks that may stay in the way, and blocks and receipts are found by case", async ({ page, weft, open }) => {
  for (const [ref, selector] of [
    ["A-1", "~.*{user=ada}"],
    ["A-2", "~.*{user=ada}"],
    ["B-1", "~.*{user=bob}"],
    ["C-1", "steps{user=ada}"],
  ])
    await erase(weft, { ref, selector, block: true });
  await open("erase");
  const [receipts, blocks] = ["Receipts", "Blocks"].map((name) => page.getByRole("region", { name, exact: true }));
  await receipts.getByRole("searchbox").fill("a-2");
  await expect(receipts.locator("tbody td:first-child")).toHaveText(["A-2"]);
  for (const [ref, promise] of [
    ["B-1", "will be stored again"],
    ["A-2", /1 other block may go on dropping.*steps\{user=ada\}/],
  ]) {
    await blocks.getByRole("searchbox").fill(ref);
    await expect(blocks.locator("tbody tr")).toHaveCount(1);
    await button(blocks, "Lift…").click();
    await expect(page.getByRole("dialog")).toContainText(promise);
    await expect(page.getByText("will be stored again")).toBeVisible({ visible: ref === "B-1" });
    await button(page, "Cancel").click();
  }
});

test("the form waits for an erasure, whose failure stays in view", async ({ page, weft, open }) => {
  await weft.write("1// steps{user=e} 1");
  await open("erase");
  await find(page, "e");
  let fail;
  const failing = new Promise((resolve) => {
    fail = resolve;
  });
  await page.route("**/erasures", async (route) => {
    if (route.request().method() === "GET" || route.request().postDataJSON().dryRun) return route.fallback();
    await failing;
    await route.fulfill({ status: 503, body: "the log is away" });
  });
  await ask(page);
  await confirmWith(page, "Erase");
  await expect(page.getByRole("combobox", { name: "Value" })).toBeDisabled();
  fail();
  await page.getByRole("combobox", { name: "Value" }).fill("someone else");
  await expect(page.getByRole("alert")).toContainText("the log is away");
});

test("a value that ends in a space is that value, and no other", async ({ page, weft, open }) => {
  await weft.write("1// steps{user=dave%20} 1\n1// steps{user=dave} 2\n=2// 3");
  await open("erase");
  await page.getByRole("combobox", { name: "Label" }).fill("user");
  await page.getByRole("combobox", { name: "Value" }).fill("dav");
  await page.getByRole("option", { name: "with a space at an end" }).click();
  await button(page, "Find").click();
  await expect(page.getByText("this is “user” = “dave ”")).toBeVisible();
  await confirm(page);
  expect(await weft.run("find")).toMatch(/^steps\{.app=fleet,user=dave\}(\{\})?$/);
});

test("points that arrive after the export are told of, before the erasure and after it", async ({ page, weft, open }) => {
  await weft.write("1// steps{user=f} 1");
  await open("erase");
  await find(page, "f");
  await download(page, "Export as CSV");
  await weft.write("2// steps{user=f} 2");
  await ask(page);
  await expect(page.getByRole("dialog")).toContainText(/2 points in 1 series match now.*1 point has arrived since the export/);
  await weft.write("3// steps{user=f} 3");
  await confirmWith(page, "Erase");
  await expect(page.getByText("2 points arrived after the export, and were erased without being in it.")).toBeVisible();
});

test("a token's labels are seen to narrow an erasure", async ({ page, weft, open }) => {
  await weft.write("1// steps{user=g,site=a} 1\n1// steps{user=g,site=b} 1");
  await open("erase", await weft.newToken("delete", "--label", "site=a"));
  await find(page, "g");
  await expect(page.getByText("Your token reaches only series with site=a")).toBeVisible();
  await confirm(page);
  await expect(page.getByRole("article")).toContainText("Narrowed bythe token’s site");
});

test("the chain verifies in the page across a rotation, and not once it is changed", async ({ page, weft, open }) => {
  await weft.run("erase", "a{}", "--ref", "<R&D> é", "--yes", "--wait");
  await weft.run("keys", "rotate");
  await weft.run("keys", "activate");
  await expect.poll(() => weft.run("status")).toContain("signing 1 of");
  await weft.run("erase", "b{}", "--ref", "second", "--yes", "--wait");
  await open("erase");
  await button(page, "Verify").click();
  await expect(page.getByText(/The chain is whole: 8 entries/)).toBeVisible();
  await expect(page.getByText(/[0-9a-f]{64}, then [0-9a-f]{64}/)).toBeVisible();

  const lines = (await download(page, "Download for an auditor")).trim().split("\n");
  for (const [changed, fault] of [
    [lines.with(5, lines[5].replace("second", "other")), "entry 6 was altered"],
    [lines.toSpliced(1, 1), "entry 2 was dropped or moved"],
    [lines.toSpliced(4, 1), "entry 5 is signed with another key"],
  ]) {
    await page.route("**/erasures/chain", (route) => route.fulfill({ body: changed.join("\n") }));
    await button(page, "Verify").click();
    await expect(page.getByRole("alert")).toContainText(fault);
    await expect(page.getByText("The chain is whole")).toBeHidden();
  }
});

test("a hold stops an erasure until it is lifted, and the trail has it all", { tag: "@main" }, async ({ page, weft, open }) => {
  await weft.write("1// steps{user=h} 1\n1// steps{user=other} 1");
  await weft.run("fetch", "steps{user=h}", "--start", "0");
  await open("holds");
  await page.getByLabel("Your case number").fill("CLAIM-88");
  await find(page, "h");
  await expect(page.getByText("CLAIM-88 holds 1 series")).toBeVisible();
  await goTo(page, "Erase");
  await find(page, "h");
  await expect(page.getByText(/This cannot be erased: .*CLAIM-88/)).toBeVisible();
  await expect(button(page, "Erase 1 point…")).toBeDisabled();
  await goTo(page, "Holds");
  await button(page, "Lift…").click();
  await confirmWith(page, "Lift");
  await expect(page.getByText("Nothing is held.")).toBeVisible();

  await goTo(page, "Audit");
  await find(page, "h");
  const actions = page.locator("tbody td:nth-child(3)");
  await expect(actions).toContainText([/^lift-hold/, /^hold/, /^read by fetch/]);
  expect(await download(page, "Download CSV")).toMatch(/,read,fetch,,1,1,/);
  await find(page, "other");
  await expect(page.getByRole("region", { name: "Accesses", exact: true }).locator(".age")).toBeVisible();
  await expect(page.locator(".busy")).toHaveCount(0);
  await expect(actions.filter({ hasText: "read by fetch" })).toHaveCount(0);
});

test("a token is made, listed with its last use, and revoked", { tag: "@main" }, async ({ page, weft, open }) => {
  await open("tokens");
  await page.getByLabel("Name", { exact: true }).fill("kiosk");
  await page.getByLabel("Labels that narrow it").fill("site");
  await page.getByLabel("read", { exact: true }).check();
  await button(page, "Make").click();
  await expect(page.getByRole("alert")).toContainText("“site” is not a label");
  await page.getByLabel("Labels that narrow it").fill("site = north");
  await button(page, "Make").click();
  const token = await page.locator("pre").textContent();
  expect(JSON.parse(await weft.run("token", "inspect", token))).toMatchObject({ scopes: ["read"], labels: { site: "north" } });
  const row = page.getByRole("row", { name: /kiosk/ });
  await expect(row.getByRole("cell").nth(4)).toHaveText("never");
  await weft.run("find", "--token", token);
  await expect(row.getByRole("cell").nth(4)).toHaveText(/^\d{4}-/);
  await button(row, "Revoke…").click();
  await button(page, "Revoke").click();
  await expect(row).toContainText("revoked");
  await expect(weft.run("find", "--token", token)).rejects.toThrow("revoked");
});

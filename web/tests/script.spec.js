import { button, clearScript, download, editorOf, expect, runScript, test } from "./fixtures.js";

test("every example runs, and one draws an image", { tag: "@main" }, async ({ page, weft, open }) => {
  await open("script");
  const examples = page.getByLabel("Open", { exact: true });
  await expect(examples.getByRole("option")).toHaveCount(6);
  for (const demo of [false, true]) {
    if (demo) await weft.run("demo", "--history", "3h");
    for (let index = 1; index <= 5; index++) {
      await examples.selectOption({ index });
      await Promise.all([page.waitForResponse(/exec/), button(page, "Run").click()]);
      await expect(page.getByRole("region", { name: "Result" })).toBeVisible();
      await expect(button(page, "Chart")).toBeVisible({ visible: index === 1 || (demo && index <= 3) });
    }
  }
  await examples.selectOption("Draw an image");
  await button(page, "Run").click();
  await expect(page.getByRole("img", { name: "Drawing 1 of 1" })).toHaveJSProperty("naturalWidth", 480);
});

test("the editor completes, explains and marks an error on its line", async ({ page, open }) => {
  await open("script");
  await expect(page.getByText("NEWGTS", { exact: true })).toBeVisible(); // which is highlighted once the functions are known
  const editor = page.getByRole("textbox", { name: "WarpScript" });
  await clearScript(page);
  await editor.pressSequentially("'a' toupp");
  await page.getByRole("option", { name: /^TOUPPER/ }).click();
  await expect(editor).toHaveText("'a' TOUPPER");
  await expect(page.getByRole("complementary", { name: "Function reference" }).getByRole("heading")).toHaveText("TOUPPER");

  await runScript(page, "1 2 +\n'é' BUKETIZE\n3");
  await expect(page.getByRole("alert")).toContainText(/Line 2: .*BUCKETIZE/);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("BUKETIZE");
});

test("results are exact, and one that is huge or slow does not hold the page", async ({ page, open }) => {
  await open("script");
  await runScript(page, "MAXLONG 2.0 NaN { 'a' [ 1 ] }");
  await expect(page.getByRole("region", { name: "Result" }).locator("pre")).toHaveText('[{"a": [1]}, NaN, 2.0, 9223372036854775807]');
  await runScript(page, "'x' 1 24 <% DROP DUP + %> FOR");
  await expect(page.getByText("too large to show")).toBeVisible();
  expect((await download(page, "Download JSON")).length).toBe(2 ** 24 + 4);
  await runScript(page, "'x' 1 20 <% DROP DUP + %> FOR 'UTF-8' ->BYTES <% true %> <% DUP SHA256 DROP %> WHILE");
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped. What the script had written")).toBeVisible();
});

test("an error is marked on its own word, inside a loop too, and an unclosed macro where it opens", async ({ page, open }) => {
  await open("script");
  for (const [script, line, word] of [
    ["1 3 <%\n  DROP\n  'a' SIN\n%> FOR", 3, "SIN"],
    ["1\n<%\n2\n3", 2, "<%"],
  ]) {
    await runScript(page, script);
    await expect(page.getByRole("alert")).toContainText(`Line ${line}:`);
    await expect(page.locator(".cm-lintRange-error")).toHaveText(word);
  }
});

test("completion takes the very name first, replaces a whole word, and knows classes and labels", async ({ page, weft, open }) => {
  await weft.write("// it's%20hot{room=kitchen} 7");
  await open("script");
  await expect(page.getByText("NEWGTS", { exact: true })).toBeVisible();
  const editor = editorOf(page);
  const offers = page.getByRole("listbox").getByRole("option");
  await clearScript(page);
  await editor.pressSequentially("bucketize");
  await expect(offers.first()).toHaveText(/^BUCKETIZE/);

  await clearScript(page);
  await page.keyboard.insertText("TOUPPER 1");
  for (let i = 0; i < "UPPER 1".length; i++) await page.keyboard.press("ArrowLeft");
  await editor.pressSequentially("LO");
  await offers.filter({ hasText: /^TOLOWER/ }).click();
  await expect(editor).toHaveText("TOLOWER 1");

  await clearScript(page);
  for (const [typed, offered] of [
    ["[ $token 'it", "it's hot"],
    [" { 'ro", "room"],
    [" 'k", "kitchen"],
  ]) {
    await editor.pressSequentially(typed);
    await offers.filter({ hasText: offered }).click();
  }
  await page.keyboard.insertText(" } NOW -1 ] FETCH");
  await page.keyboard.press("Control+Enter");
  await expect(page.locator("figcaption")).toHaveText("it's hot 1 point");
});

test("help is found by what people want to do, and its example of FETCH runs", async ({ page, open }) => {
  await open("script");
  const help = page.getByRole("complementary", { name: "Function reference" });
  await help.getByLabel("Functions").fill("hourly mean");
  await expect(button(help, "bucketizer.mean")).toBeVisible();
  await help.getByLabel("Functions").fill("fetch");
  await button(help, "FETCH").click();
  await runScript(page, await help.locator("pre").textContent());
  await expect(page.getByRole("region", { name: "Result" })).toBeVisible();
});

test("a chart and a table leave nothing of a result out", async ({ page, open }) => {
  await open("script");
  const series = (n) => `NEWGTS 'c' RENAME 1 NaN NaN NaN ${n} ADDVALUE 2 NaN NaN NaN ${n} ADDVALUE`;
  await runScript(page, `'a note' { 'raw' ${series(1)} 'smooth' ${series(2)} 'count' 42 }`);
  await expect(page.locator(".legend .name")).toHaveText(["raw", "smooth"]);
  const others = page.getByLabel("Also in the result, table").locator("td");
  await expect(others).toHaveText(["1 › count", "42", "2", '"a note"']);
  expect(await download(page, "CSV")).toContain("1970-01-01T00:00:00.000002Z,c,2,,,,smooth\n");
  expect(await download(page, "PNG")).toMatch(/^.PNG/);
  await button(page, "Table").click();
  await expect(page.getByLabel("Points, table")).toContainText("c {smooth}");
  await expect(others).toHaveCount(4);

  await runScript(page, "1 21 <% DROP 4 4 '2D' PGraphics Pencode %> FOR");
  await expect(page.getByText("These are 20 of 21.")).toBeVisible();
  await button(page, "Show more").click();
  await expect(page.getByAltText("Drawing 21 of 21")).toBeVisible();
});

test("an example leaves the user's script within reach, and a script is saved under a name", async ({ page, weft, open }) => {
  await open("script");
  const shelf = page.getByLabel("Open", { exact: true });
  await runScript(page, "'mine'");
  await shelf.selectOption("Draw an image");
  await shelf.selectOption("Lists and maps");
  await button(page, "Back to your draft").click();
  await expect(editorOf(page)).toHaveText("'mine'");

  await button(page, "Save…").click();
  await page.getByLabel("Name", { exact: true }).fill("Monday's report");
  await page.keyboard.press("Enter");
  await runScript(page, `'${weft.token}'`);
  await button(page, "Save…").click();
  await expect(page.getByRole("alert")).toContainText("It has a token in it");
  await expect(button(page, "Save")).toBeDisabled();
  await open("script");
  await shelf.selectOption("Monday's report");
  await expect(editorOf(page)).toHaveText("'mine'");
  await open("script", await weft.run("token", "create", "--app", "another", "--scope", "read"));
  await expect(shelf).not.toContainText("Monday");
});

test("a double click runs once", async ({ page, weft, open }) => {
  await open("script");
  await clearScript(page);
  await page.keyboard.insertText("NEWGTS 'runs' RENAME NOW NaN NaN NaN 1 ADDVALUE $token UPDATE");
  const { x, y } = await button(page, "Run").boundingBox();
  await page.mouse.move(x + 5, y + 5);
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await expect(page.getByRole("region", { name: "Result" })).toBeVisible(); // so the first run is over
  }
  await runScript(page, "[ $token 'runs' {} NOW -9 ] FETCH 0 GET SIZE");
  await expect(page.locator("pre.card")).toHaveText("[1]");
  expect((await weft.run("fetch", "runs", "--count", "9")).split("\n")).toHaveLength(1);
});

test("PromQL completes, runs and marks its errors", { tag: "@main" }, async ({ page, weft, open }) => {
  await weft.write("T-60000000// demo.speed{van=v1} 12.5\nT-60000000// demo.speed{van=v2} 20\nT-60000000// up{job=gateway} 1");
  await open("script");
  await button(page, "PromQL").click();
  const editor = page.getByRole("textbox", { name: "PromQL" });
  const offers = page.getByRole("listbox").getByRole("option");
  await editor.click();
  await clearScript(page);
  await editor.pressSequentially("demo");
  await offers.filter({ hasText: "demo.speed" }).click();
  await expect(editor).toHaveText('{"demo.speed"}');
  await button(page, "Run").click();
  await expect(page.locator(".legend li")).toHaveText([/van=v1.*12\.5/, /van=v2.*20/]);

  await clearScript(page);
  for (const [typed, offered] of [
    ["up{j", "job"],
    ['="g', "gateway"],
  ]) {
    await editor.pressSequentially(typed);
    await offers.filter({ hasText: offered }).click();
  }
  await expect(editor).toHaveText('up{job="gateway"}');

  await page.getByLabel("Time range").selectOption("Now only");
  await runScript(page, '{"demo.speed"} * 2');
  await expect(page.locator("tbody td:nth-child(2)")).toHaveText(["25", "40"]);
  await runScript(page, "sum(\n  nothing(up))");
  await expect(page.getByRole("alert")).toContainText('Line 2: unknown function with name "nothing"');
  for (const example of [1, 2, 3]) {
    await page
      .getByLabel("Open", { exact: true })
      .selectOption({ label: (await page.locator('optgroup[label="Examples"] option').allTextContents())[example - 1] });
    await button(page, "Run").click();
    await expect(page.getByRole("region", { name: "Result" })).toBeVisible();
  }
});

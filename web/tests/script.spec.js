import { button, clearScript, download, expect, runScript, test } from "./fixtures.js";

test("every example runs, and one draws an image", async ({ page, weft, open }) => {
  await open("script");
  const examples = page.getByLabel("Examples");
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
  await expect(page.getByText("Run the script to see")).toBeVisible();
});

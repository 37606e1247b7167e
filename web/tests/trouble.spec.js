import { button, expect, goTo, runScript, test } from "./fixtures.js";

test("a hostile name shows as text on every page", async ({ page, weft, open }) => {
  const hostile = "<img src=x onerror=alert(1)>";
  const name = encodeURIComponent(hostile);
  await weft.write(`/1:1/ ${name}{${name}=${name}}{unit=${name}} '${name}'\nT-5/1:2/ ${name}{${name}=${name}} 5`);
  const shows = async (selector) => {
    await expect(page.locator(selector).first()).toContainText(hostile);
    await expect(page.locator('img[src="x"]')).toHaveCount(0);
  };
  await open();
  for (const selector of [
    "legend",
    ".key",
    ".series label",
    "figcaption b",
    "figcaption .muted",
    ".u-series:nth-child(2) .u-label",
    ".u-series:nth-child(2) .u-value:has-text('img')",
  ])
    await shows(selector);
  await page.getByRole("combobox", { name: "Search series" }).click();
  await shows("[role=listbox]");
  await page.keyboard.press("Escape");
  await button(page, "Track").click();
  await shows(".track + .key");
  await button(page, "Table").click();
  for (const column of [2, 3]) await shows(`tbody td:nth-child(${column})`);

  await goTo(page, "Script");
  await runScript(page, "[ $token '~.*' {} NOW -1 ] FETCH");
  await shows("figcaption");
  await button(page, "JSON").click();
  await shows("pre.card");
  await runScript(page, `'${name}' MSGFAIL`);
  await shows("[role=alert]");

  await goTo(page, "Status");
  await shows("tbody a");
  await page.locator("tbody a").click();
  await shows("legend");

  await goTo(page, "Erase");
  await page.getByRole("combobox", { name: "Label" }).fill(hostile);
  await page.getByRole("combobox", { name: "Value" }).fill(hostile);
  await page.keyboard.press("Enter");
  await shows(".names");
  await page.getByLabel("Your case number").fill(hostile);
  await page.getByLabel("Also block").check();
  await page.keyboard.press("Enter");
  await page.getByLabel("to confirm").fill("erase");
  await page.keyboard.press("Enter");
  await shows("article");
  await page.getByRole("link", { name: "All erasures" }).click();
  await shows("[aria-label^=Receipts] tbody");
  await shows("[aria-label^=Blocks] tbody");
});

test("the policy stops markup and other hosts, should the page ever try", async ({ context, weft }) => {
  const page = await context.newPage();
  await page.goto(weft.url);
  const outcomes = await page.evaluate(
    async (other) => {
      const attempts = [async () => document.body.insertAdjacentHTML("beforeend", "<b>"), () => fetch(other), () => fetch("api/v0/check")];
      return (await Promise.allSettled(attempts.map((attempt) => attempt()))).map(({ status }) => status);
    },
    `${weft.url.replace("127.0.0.1", "localhost")}/api/v0/check`,
  );
  expect(outcomes).toEqual(["rejected", "rejected", "fulfilled"]);
});

test("a token that is wrong, expired, revoked or short of a scope says what to do", async ({ page, weft, open }) => {
  for (const [token, words] of [
    ["nonsense", /Invalid token.*weft token create/],
    ["“quoted”", /not a token.*Paste it again/],
    [await weft.newToken("read", "--ttl", "1ms"), /has expired.*weft token create/],
  ]) {
    await open("", token);
    await expect(page.getByRole("alert")).toHaveText(words);
  }
  const token = await weft.newToken("write");
  await open("", token);
  for (const [name, scope] of [
    ["Explore", "read"],
    ["Erase", "delete"],
    ["Status", "admin"],
  ]) {
    await goTo(page, name);
    await expect(page.getByText(`weft token create --app fleet --scope write,${scope}`)).toBeVisible();
  }
  await weft.run("token", "revoke", token);
  await page.getByRole("link", { name: "Script" }).click();
  await expect(page.getByRole("alert")).toContainText("was revoked");
  await page.getByLabel("Token").fill(weft.token);
  await page.keyboard.press("Enter");
  await expect(button(page, "Run")).toBeVisible();
  await button(page, "Sign out").click();
  await page.reload();
  await expect(page.getByLabel("Token")).toBeVisible();
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain("weft_");
});

test("a server that is gone says so, and the page recovers with it", async ({ page, weft, open }) => {
  await weft.write("// level{} 1");
  await open("status");
  await expect(page.getByText("All is well.")).toBeVisible();
  await weft.stop();
  await expect(page.getByRole("alert").first()).toContainText("cannot be reached");
  await expect(page.getByText("All is well.")).toBeHidden();
  await goTo(page, "Explore");
  await expect(page.getByRole("alert")).toContainText("Check your network and that Weft is running");
  await weft.start();
  await button(page, "Try again").click();
  await expect(page.locator("figcaption")).toHaveText("level 1 point");
  await page.getByRole("combobox", { name: "Search series" }).fill("~({}");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Invalid selector");
});

test("a search that matches a million series says how to narrow it", async ({ page, weft, open }) => {
  for (let part = 0; part < 10; part++) {
    await weft.write(
      Array.from({ length: 1e5 }, (_, i) => `1// metric${i % 100}{host=h${part * 1000 + Math.floor(i / 100)}} ${i}`).join("\n"),
    );
  }
  await open();
  const list = page.getByRole("complementary", { name: "Series" });
  await expect(list).toContainText("1,000,000 series");
  await expect(list).toContainText("Add a class or a label to the search to narrow it.");
  await page.getByRole("combobox", { name: "Search series" }).fill("METRIC77 host=h9999");
  await page.keyboard.press("Enter");
  await expect(list.getByRole("checkbox")).toHaveCount(1);
  await expect(page.locator(".u-legend")).toHaveText([/99977/]); // as a list, which waits for the earlier charts to go
});

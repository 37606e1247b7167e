import { button, confirmWith, editorOf, expect, findByLabel, goTo, runScript, test } from "./fixtures.js";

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
    "summary",
    ".key",
    ".series label",
    "figcaption b",
    "figcaption .muted",
    ".legend .name",
    ".legend b:has-text('img')",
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
  await shows("summary");

  await goTo(page, "Erase");
  await page.getByRole("combobox", { name: "Label" }).fill(hostile);
  await page.getByRole("combobox", { name: "Value" }).fill(hostile);
  await page.keyboard.press("Enter");
  await shows(".names");
  await page.getByLabel("Your case number").fill(hostile);
  await page.getByLabel("Also block").check();
  await page.keyboard.press("Enter");
  await shows("dialog");
  await confirmWith(page, "Erase");
  await shows("article");
  await page.getByRole("link", { name: "All erasures" }).click();
  await shows("[aria-label^=Receipts] tbody");
  await shows("[aria-label^=Blocks] tbody");

  await goTo(page, "Holds");
  await page.getByLabel("Your case number").fill(hostile);
  await findByLabel(page, hostile, hostile);
  for (const column of [1, 2]) await shows(`tbody td:nth-child(${column})`);
  await weft.post("tokens", JSON.stringify({ name: hostile, scopes: ["read"] }));
  await goTo(page, "Tokens");
  await shows("tbody");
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
    ["Holds", "hold"],
    ["Audit", "audit"],
    ["Tokens", "admin"],
    ["Status", "admin"],
  ]) {
    await goTo(page, name);
    await expect(page.getByText(`weft token create --app fleet --scope write,${scope}`)).toBeVisible();
  }
  await weft.run("token", "revoke", token);
  await page.getByRole("link", { name: "Script" }).click();
  await expect(page.getByRole("alert")).toContainText(/was revoked.*--app fleet --scope write$/);
  await page.getByLabel("Token", { exact: true }).fill(weft.token);
  await page.keyboard.press("Enter");
  await expect(button(page, "Run")).toBeVisible();
  await button(page, "Sign out").click();
  await page.reload();
  await expect(page.getByLabel("Token", { exact: true })).toBeVisible();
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
  await expect(list.locator("summary")).toHaveCount(100);
  await list.locator("summary").last().click();
  await expect(list).toContainText("Add a label or a word to the search to narrow it.");
  await page.getByRole("combobox", { name: "Search series" }).fill("METRIC77 host=h9999");
  await page.keyboard.press("Enter");
  await expect(list.getByRole("checkbox")).toHaveCount(1);
  await expect(page.locator(".legend")).toHaveText([/99977/]); // as a list, which waits for the earlier charts to go
});

test("a frozen server does not look well, or live", async ({ page, context, weft, open }) => {
  await weft.write("// level{} 1");
  await open("status");
  await expect(page.getByText("All is well.")).toBeVisible();
  const other = await context.newPage();
  await other.goto(`${weft.url}/#/explore?last=15m&live=1`);
  await other.getByLabel("Token", { exact: true }).fill(weft.token);
  await other.keyboard.press("Enter");
  await expect(other.locator(".age")).toHaveText(/^As of \d+ s ago$/);

  weft.freeze();
  await expect(page.getByRole("alert").first()).toContainText("The server has not answered for");
  await expect(page.getByText("All is well.")).toBeHidden();
  await expect(other.locator(".age")).toHaveText(/^Out of date: from \d+ s ago$/);
  await expect(button(other, "Live")).toHaveClass(/stale/);
  weft.thaw();
  await expect(page.getByText("All is well.")).toBeVisible();
  await expect(button(other, "Live")).not.toHaveClass(/stale/);
});

test("the status follows the classes, and counts the log", { tag: "@main" }, async ({ page, weft, open }) => {
  await open("status");
  await expect(page.getByText("no series yet")).toBeVisible();
  await weft.write(Array.from({ length: 20_000 }, (_, i) => `${i}// level{} ${Math.random()}`).join("\n"));
  await expect(page.locator(".tiles div", { hasText: "Log on disk" })).toContainText(/\d{3} KiB|MiB/);
  await expect(page.getByLabel("Classes, table")).toContainText("level");
});

test("after a token has ended, the next person does not see its script", async ({ page, weft, open }) => {
  const token = await weft.newToken("read");
  await open("script", token);
  await runScript(page, "'a secret'");
  await page.getByLabel("Open", { exact: true }).selectOption("Draw an image");
  await weft.run("token", "revoke", token);
  await runScript(page, "'another secret'");
  await page.getByRole("link", { name: "Explore" }).click();
  await page.getByLabel("Token", { exact: true }).fill(weft.token);
  await page.keyboard.press("Enter");
  await goTo(page, "Script");
  await expect(editorOf(page)).toContainText("noisy wave");
  await expect(page.locator("main")).not.toContainText("secret");
  expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toContain("secret");
});

test("a proxy's page is not shown, nor taken for an answer", async ({ page, weft, open }) => {
  await weft.write("// level{} 1");
  await open("script");
  for (const [status, words] of [
    [502, "A proxy in front of Weft answered 502."],
    [200, "A proxy answered with a page of its own"],
  ]) {
    await page.route("**/exec", (route) => route.fulfill({ status, contentType: "text/html", body: "<html><h1>Gateway</h1></html>" }));
    await runScript(page, "1");
    await expect(page.getByRole("alert")).toContainText(words);
    await expect(page.getByRole("alert")).not.toContainText("<");
  }
});

test.describe("with a low limit on replies", () => {
  test.use({ flags: "--script-json 1MiB" });
  test("a reply past it is blamed on that, and not on the network", async ({ page, open }) => {
    await open("script");
    await runScript(page, "[] 1 300000 <% +! %> FOR");
    await expect(page.getByRole("alert")).toContainText(/limit|exceed/i);
    await expect(page.getByRole("alert")).not.toContainText("network");
  });
});

test("a cluster without a Store says so on each page", { tag: "@storeless" }, async ({ page, weft, open }) => {
  await open("status");
  await expect(page.getByText("Something is wrong.")).toBeVisible();
  await expect(page.getByText(/no store consumes partitions/)).toBeVisible();
  await weft.write("// level{} 1");
  await goTo(page, "Explore");
  await expect(page.locator("summary b")).toHaveText("level");
  await expect(page.getByRole("alert")).toContainText("A part of Weft is down or busy");
  await expect(page.getByText("No points in this range")).toBeHidden();
});

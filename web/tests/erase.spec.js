import { writeFile } from "node:fs/promises";
import { button, download, expect, test } from "./fixtures.js";

const hour = 3600e6;
const start = Date.UTC(2026, 2, 1) * 1000;

async function find(page, value) {
  await page.getByRole("combobox", { name: "Label" }).fill("user");
  await page.getByRole("combobox", { name: "Value" }).fill(value);
  await page.keyboard.press("Enter");
}

async function confirm(page) {
  await page.getByRole("button", { name: /^Erase .*…/ }).click();
  await expect(button(page, "Erase")).toBeDisabled();
  await page.keyboard.type("erase");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article").getByRole("status")).toHaveText("purged");
}

test("a person's series are found, exported and erased through to a receipt that verifies", async ({ page, weft, open }, info) => {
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
  await page.emulateMedia({ media: "print" });
  await expect(button(page, "Print")).toBeHidden();
  await expect(page.getByText("DSR-7")).toBeVisible();
  await page.emulateMedia({ media: null });

  await weft.write("// steps{user=a%2C1} 40");
  expect(await weft.run("find", "~(?s).*{}")).toMatch(/^steps\{.app=fleet,user=a\}(\{\})?$/);
  await page.getByRole("link", { name: "All erasures" }).click();
  await expect(page.getByRole("row", { name: /DSR-7/ })).toContainText("purged");
  await button(page, "Lift…").click();
  await button(page, "Lift").click();
  await expect(page.getByText("No writes are blocked.")).toBeVisible();
});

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

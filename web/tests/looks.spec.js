// Visits every page, empty and full, checks it with axe, and leaves its picture in screenshots/.
import axe from "axe-core";
import { button, confirmWith, expect, findByLabel, goTo, runScript, test } from "./fixtures.js";

for (const [name, options] of Object.entries({
  light: {},
  dark: { colorScheme: "dark" },
  narrow: { viewport: { width: 375, height: 740 } },
})) {
  test.describe(name, () => {
    test.use(options);
    test("every page is accessible and fits the screen", async ({ page, weft, open }) => {
      const look = async (picture, ready) => {
        await expect(ready.first()).toBeVisible();
        await expect(page.locator(".busy")).toHaveCount(0);
        await page.screenshot({ path: `screenshots/${name}-${picture}.png`, fullPage: true, caret: "initial" });
        await page.evaluate(`globalThis.axe || eval(${JSON.stringify(axe.source)}); 0`);
        const { violations } = await page.evaluate(() =>
          axe.run({ runOnly: ["wcag2a", "wcag2aa"], preload: false, resultTypes: ["violations"] }),
        );
        expect.soft(violations.map(({ id, nodes }) => `${picture}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
        await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth - innerWidth), picture).toBeLessThanOrEqual(0);
      };

      await open("", "wrong");
      await look("sign-in", page.getByRole("alert"));
      await open();
      await look("explore-empty", page.getByText("No series yet"));
      await goTo(page, "Script");
      await look("script-empty", page.getByText("Run the script"));
      await goTo(page, "Erase");
      await look("erase-empty", page.getByText("No writes are blocked"));
      await goTo(page, "Holds");
      await look("holds-empty", page.getByText("Nothing is held"));
      await goTo(page, "Status");
      await look("status-empty", page.getByText("no series yet"));

      await weft.run("demo");
      await goTo(page, "Explore");
      await button(page, "24h").click();
      await expect(button(page, "24h")).toHaveAttribute("aria-pressed", "true");
      await look("explore-chart", page.locator("canvas"));
      await button(page, "Track").click();
      await look("explore-track", page.locator(".followed"));
      await button(page, "Table").click();
      await button(page, "Custom").click();
      await look("explore-table", page.locator("tbody"));
      await goTo(page, "Script");
      await button(page, "Run").click();
      await page.getByText("MAP", { exact: true }).click();
      await look("script-chart", page.locator("canvas"));
      await page.getByLabel("Open", { exact: true }).selectOption("Draw an image");
      await button(page, "Run").click();
      await look("script-image", page.getByAltText("Drawing"));
      await runScript(page, "1 2 +\n'a' *");
      await look("script-error", page.getByRole("alert"));
      await button(page, "PromQL").click();
      await page.getByLabel("Open", { exact: true }).selectOption("Hourly mean speed of the demo's vans");
      await button(page, "Run").click();
      await look("script-promql", page.locator("canvas"));
      await goTo(page, "Holds");
      await page.getByLabel("Your case number").fill("CLAIM-88");
      await findByLabel(page, "van", "v1");
      await look("holds", button(page, "Lift…"));
      await goTo(page, "Erase");
      await findByLabel(page, "driver", "d102");
      await page.getByLabel("Your case number").fill("DSR-2031");
      await page.getByLabel("Also block").check();
      await look("erase-review", page.locator(".names"));
      await page.keyboard.press("Enter");
      await look("erase-confirm", page.getByText("match now"));
      await confirmWith(page, "Erase");
      await look("erase-receipt", page.locator("article .badge.good"));
      await goTo(page, "Erase");
      await button(page, "Verify").click();
      await look("erase-history", page.getByText("The chain is whole"));
      await goTo(page, "Audit");
      await findByLabel(page, "driver", "d102");
      await look("audit", page.locator("tbody"));
      await goTo(page, "Tokens");
      await look("tokens", page.locator("tbody"));
      await goTo(page, "Status");
      await look("status", page.getByRole("progressbar"));

      await weft.stop();
      for (const name of ["Explore", "Script", "Erase", "Holds", "Tokens", "Status"]) {
        await goTo(page, name);
        await look(`${name.toLowerCase()}-failing`, page.getByRole("alert"));
      }
    });
  });
}

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { test as base, expect } from "@playwright/test";

const allScopes = "read,write,delete,hold,audit,admin";

/** A standalone server of the test's own. */
class Weft {
  app = "fleet";

  constructor(dir, flags) {
    this.dir = dir;
    this.flags = flags;
  }

  /** Returns one that stands for a running cluster, with an app of its own. */
  static async inCluster({ dir, url }, app) {
    const weft = Object.assign(new Weft(dir), { url, app });
    weft.token = await weft.newToken(allScopes);
    return weft;
  }

  async start() {
    const listen = this.url?.replace("http://", "") ?? "127.0.0.1:0";
    this.process = spawn(
      process.env.TESTED_WEFT,
      ["standalone", "--dir", this.dir, "--listen", listen, "--log-format", "json", ...this.flags],
      {
        stdio: ["ignore", "ignore", "pipe"],
      },
    );
    this.ended = once(this.process, "exit");
    for await (const line of createInterface(this.process.stderr)) {
      if (!line.includes('"msg":"ready"')) continue;
      this.url = JSON.parse(line).url;
      this.process.stderr.resume();
      return;
    }
    throw new Error("weft ended before it was ready");
  }

  /** It then takes connections, and answers none. */
  freeze() {
    this.process.kill("SIGSTOP");
  }

  thaw() {
    this.process.kill("SIGCONT");
  }

  async stop() {
    this.process.kill("SIGKILL");
    await this.ended;
  }

  async run(...args) {
    const env = { ...process.env, WEFT_DIR: this.dir, WEFT_URL: this.url, WEFT_TOKEN: this.token ?? "" };
    return (await promisify(execFile)(process.env.TESTED_WEFT, args, { env })).stdout.trim();
  }

  newToken(scopes, ...flags) {
    return this.run("token", "create", "--app", this.app, "--scope", scopes, ...flags);
  }

  async post(path, body) {
    const response = await fetch(`${this.url}/api/v0/${path}`, { method: "POST", body, headers: { "X-Warp10-Token": this.token } });
    expect(response.ok, await response.text()).toBe(true);
  }

  write(lines) {
    return this.post("update", lines);
  }
}

export const test = base.extend({
  /** The flags of its server, with spaces between. */
  flags: ["", { option: true }],

  weft: async ({ flags }, use, info) => {
    if (process.env.TESTED_CLUSTER) return use(await Weft.inCluster(JSON.parse(process.env.TESTED_CLUSTER), info.testId));
    const weft = new Weft(info.outputPath("data"), flags.split(" ").filter(Boolean));
    await weft.start();
    weft.token = await weft.newToken(allScopes);
    await use(weft);
    await weft.stop();
  },

  /** Every test also fails on a script error, a breach of the policy, an alert, a request to another host or a token in an address. */
  page: async ({ page, weft }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on(
      "request",
      (request) => /^(blob|data):/.test(request.url()) || request.url().startsWith(`${weft.url}/`) || faults.push(request.url()),
    );
    for (const event of ["request", "framenavigated"])
      page.on(event, (target) => target.url().includes("weft_") && faults.push(target.url()));
    await use(page);
    expect(faults).toEqual([]);
  },

  /** Opens a view, and signs in by keyboard. */
  open: ({ page, weft }, use) =>
    use(async (view = "", token = weft.token) => {
      await page.goto("about:blank");
      await page.goto(`${weft.url}/${view && `#/${view}`}`);
      await page.evaluate(() => sessionStorage.clear());
      await page.reload();
      await page.getByLabel("Token", { exact: true }).fill(token);
      await page.keyboard.press("Enter");
    }),
});

export function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

/**
 * Opens a page from the navigation bar, and returns once the page before it is gone.
 * A click returns sooner, so what is expected next could be found on the page before, which has alerts and charts too.
 */
export async function goTo(page, name) {
  const link = page.getByRole("navigation").getByRole("link", { name });
  await link.click();
  await expect(link).toHaveAttribute("aria-current", "page");
}

/** Firefox does not tell its driver of such a download, so there the file is taken as the page hands it over. */
async function offered(page, name) {
  await page.evaluate(() => {
    const create = URL.createObjectURL;
    window.offered = new Promise((resolve) => {
      URL.createObjectURL = (file) => {
        resolve(file.text());
        return create(file);
      };
    });
  });
  await button(page, name).click();
  return page.evaluate(() => window.offered);
}

/** Presses a button, and returns the text of the file that it saves. */
export async function download(page, name) {
  if (process.env.BROWSER === "firefox") return offered(page, name);
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFile(await file.path(), "utf8");
}

export function editorOf(page) {
  return page.getByRole("textbox", { name: /^(WarpScript|PromQL)$/ });
}

export async function clearScript(page) {
  await editorOf(page).press("Control+a");
  await page.keyboard.press("Backspace");
}

export async function runScript(page, text) {
  await clearScript(page);
  await page.keyboard.insertText(text);
  await page.keyboard.press("Control+Enter");
}

/** Moves the pointer to a share of the width of the first chart. */
export async function hover(page, share) {
  const area = await page.locator(".u-over").first().boundingBox();
  await page.mouse.move(area.x + area.width * share, area.y + area.height / 2);
}

/** Fills in a form that asks whose data it is, and sends it. */
export async function findByLabel(scope, key, value) {
  await scope.getByRole("combobox", { name: "Label" }).fill(key);
  await scope.getByRole("combobox", { name: "Value" }).fill(value);
  await scope.getByRole("combobox", { name: "Value" }).press("Enter");
}

/** Types out the verb that a dialog asks for, and confirms. */
export async function confirmWith(page, verb) {
  const dialog = page.getByRole("dialog");
  await expect(button(dialog, verb)).toBeDisabled();
  await dialog.getByLabel("to confirm").fill(verb);
  await button(dialog, verb).click();
}

/** Counts the pixels, between two shares of the first chart's width, that have the first series' colour. */
export function inkOf(page, [from, to] = [0, 1]) {
  return page
    .locator("canvas")
    .first()
    .evaluate(
      (canvas, [from, to]) => {
        const { data } = canvas.getContext("2d").getImageData(from * canvas.width, 0, (to - from) * canvas.width, canvas.height);
        return data.filter((red, i) => i % 4 === 0 && data[i + 3] > 40 && data[i + 2] - red > 100).length;
      },
      [from, to],
    );
}

export { expect };

import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

function pathOf(variable, command) {
  return process.env[variable] ?? execFileSync("which", [command], { encoding: "utf8" }).trim();
}

/** BROWSER=firefox drives a Firefox as its makers ship it, through the main paths. */
const browser =
  process.env.BROWSER === "firefox"
    ? {
        grep: /@main/,
        use: { browserName: "firefox", channel: "moz-firefox", launchOptions: { executablePath: pathOf("FIREFOX", "firefox-esr") } },
      }
    : { use: { launchOptions: { executablePath: pathOf("CHROMIUM", "chromium") } } };

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/setup.js",
  grepInvert: process.env.TESTED_CLUSTER ? undefined : /@storeless/,
  workers: 2,
  fullyParallel: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: { viewport: { width: 1360, height: 860 }, timezoneId: "Europe/Paris", actionTimeout: 30_000 },
  projects: [browser],
});

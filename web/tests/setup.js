import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds weft, with the console that is committed. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), "weft-console-"));
  process.env.TESTED_WEFT = join(folder, "weft");
  execFileSync("go", ["build", "-o", process.env.TESTED_WEFT, "../cmd/weft"], { stdio: "inherit" });
  return () => rmSync(folder, { recursive: true });
}

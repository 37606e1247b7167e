// Builds the console into the Go package that embeds it. With --check it only fails if the files there are stale.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const target = "../egress/internal/console/static";
const { outputFiles, metafile } = await build({
  entryPoints: { console: "src/main.tsx" },
  outdir: target,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  lineLimit: 500,
  legalComments: "none",
  metafile: true,
  write: false,
});

function notice(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const license = readdirSync(folder).find((file) => file.startsWith("LICENSE"));
  return `${name} ${version}\n\n${readFileSync(join(folder, license), "utf8").trim()}\n`;
}

const bundled = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const files = new Map([
  ...outputFiles.map((file) => [basename(file.path), file.text]),
  ...readdirSync("public").map((name) => [name, readFileSync(join("public", name), "utf8")]),
  ["licenses.txt", ["The console includes these libraries.\n", ...[...bundled].sort().map(notice)].join("\n----\n\n")],
]);

const present = new Map(readdirSync(target).map((name) => [name, readFileSync(join(target, name), "utf8")]));
const stale = [...new Set([...files.keys(), ...present.keys()])].filter((name) => files.get(name) !== present.get(name));
if (process.argv.includes("--check") && stale.length > 0) {
  console.error(`${stale.join(", ")} in egress/internal/console/static do not match the source; run make console`);
  process.exit(1);
}
for (const name of stale) {
  if (files.has(name)) writeFileSync(join(target, name), files.get(name));
  else rmSync(join(target, name));
}

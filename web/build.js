// Builds the page into the Python package. With --check, writes nothing and fails if the package's copy is stale.
import { build } from "esbuild";
import fs from "node:fs";
import path from "node:path";

const CORE = "../src/lattices/core";
const OUT = `${CORE}/web/static`;
const BUNDLED = ["preact", "@preact/signals", "@preact/signals-core"];

const read = (file) => fs.readFileSync(file, "utf8");

function tokensAsCss() {
  const tokens = JSON.parse(read(`${CORE}/design/tokens.json`));
  const declare = (group, prefix = `${group}-`) =>
    Object.entries(tokens[group])
      .map(([name, value]) => `--${prefix}${name}:${typeof value === "number" ? `${value / 16}rem` : value};`)
      .join("");
  const constant = ["font", "size", "space", "radius", "pad", "accent"].map((group) => declare(group)).join("");
  return `:root{${constant}${declare("light", "")}}@media (prefers-color-scheme:dark){:root{${declare("dark", "")}}}`;
}

const { outputFiles } = await build({
  entryPoints: {
    page: "src/main.tsx",
    style: "src/styles/index.css",
    deck: "src/deck/main.tsx",
    "deck-style": "src/deck/index.css",
  },
  banner: { css: tokensAsCss(), js: "/*! Includes Preact: see licences.txt. */" },
  target: ["chrome111", "firefox115", "safari16.4"],
  bundle: true,
  minify: true,
  outdir: OUT,
  write: false,
});
const wanted = new Map([
  ...outputFiles.map((file) => [path.basename(file.path), file.text]),
  ...fs.readdirSync("public").map((name) => [name, read(`public/${name}`)]),
  ["licences.txt", BUNDLED.map((name) => `${name}\n\n${read(`node_modules/${name}/LICENSE`)}`).join("\n\n")],
]);

fs.mkdirSync(OUT, { recursive: true });
const present = new Map(fs.readdirSync(OUT).map((name) => [name, read(`${OUT}/${name}`)]));
for (const name of new Set([...wanted.keys(), ...present.keys()])) {
  if (wanted.get(name) === present.get(name)) continue;
  if (process.argv.includes("--check")) {
    console.error(`The web page's ${name} is stale: run scripts/web`);
    process.exitCode = 1;
  } else if (wanted.has(name)) fs.writeFileSync(`${OUT}/${name}`, wanted.get(name));
  else fs.rmSync(`${OUT}/${name}`);
}

// Bundles each folder of src that has an index.ts into the Python package, with the licences of
// what the bundles hold.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const outdir = "../critickit/widgets/static";
const entries = readdirSync("src").flatMap((name) =>
  ["index.ts", "style.css"].map((file) => ({ in: `src/${name}/${file}`, out: name })),
);
const bundled = entries.filter(
  (entry) => existsSync(entry.in) && existsSync(`src/${entry.out}/index.ts`),
);

const options = { outdir, bundle: true, minify: true, target: "es2022", write: false };
// Plain scripts that define `bundle`, since a saved page may be forbidden to import a module.
const { metafile, outputFiles } = await build({
  ...options,
  entryPoints: [...bundled, { in: "src/shared/page.css", out: "page" }],
  format: "iife",
  globalName: "bundle",
  metafile: true,
});
const loader = await build({ ...options, entryPoints: ["src/shared/loader.ts"], format: "esm" });

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir);
for (const { path, contents } of [...outputFiles, ...loader.outputFiles]) {
  const plain = path.endsWith(".css") || path.endsWith("loader.js");
  writeFileSync(plain ? path : `${path}.gz`, plain ? contents : gzipSync(contents));
}

const packages = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/.*node_modules\/(?:@.+?\/)?[^/]+/) ?? [],
  ),
);
const licences = [...packages].sort().flatMap((folder) =>
  readdirSync(folder)
    .filter((file) => /^licen[cs]e/i.test(file))
    .map(
      (file) => `${folder.split("node_modules/").pop()}\n\n${readFileSync(`${folder}/${file}`)}`,
    ),
);
writeFileSync(`${outdir}/LICENSES.txt`, licences.join("\n\n"));

// Bundles each widget into the Python package, with the licences of what the bundles hold.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../critickit/widgets/static";
const widgets = readdirSync("src").filter((name) => existsSync(`src/${name}/index.ts`));

const { metafile } = await build({
  entryPoints: widgets.flatMap((name) => [
    { in: `src/${name}/index.ts`, out: name },
    { in: `src/${name}/style.css`, out: name },
  ]),
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
});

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

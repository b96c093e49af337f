// node build.js OUT.html: the page as one file, with a comment where the report goes.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));

/** The licence of each package that has code in the bundle. */
function licenceNotices(metafile) {
  const folders = Object.values(metafile.outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([, input]) => input.bytesInOutput > 0)
    .flatMap(([file]) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const read = (file) => readFileSync(join(root, folder, file), "utf8");
    const { name, version } = JSON.parse(read("package.json"));
    const licence = readdirSync(join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} is bundled, but has no licence file`);
    return `${name} ${version}\n\n${read(licence).trim()}`;
  });
  return notices.join("\n\n====\n\n");
}

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["src/main.tsx", "src/page.css"],
  outdir: "out",
  write: false,
  bundle: true,
  minify: true,
  metafile: true,
  format: "iife",
  target: "es2022",
  legalComments: "none",
});
const [script, style] = [".js", ".css"].map(
  (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text,
);
const notices = licenceNotices(metafile);
if (/<!--|<\/script/i.test(script) || notices.includes("-->")) {
  throw new Error("the bundle holds text that would end its HTML element");
}
const digest = createHash("sha256").update(script).digest("base64");

writeFileSync(
  process.argv[2],
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-${digest}'; style-src 'unsafe-inline'; img-src data:">
<title>qaas report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<div id="page"></div>
<!--report-->
<script>${script}</script>
<!-- This page includes the following libraries.

${notices}
-->
</body>
</html>
`,
);

// node build.js report|dashboard OUT.html: that page as one file.
// node build.js licences OUT: the licences of the packages in either page.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL(".", import.meta.url));

const PAGES = {
  report: { folder: "src", rules: [], content: "<!--report-->" },
  dashboard: {
    folder: "src/dashboard",
    rules: ["connect-src 'self'", "base-uri 'none'", "form-action 'none'"],
    content: "<noscript><p>The dashboard needs JavaScript.</p></noscript>",
  },
};

function bundle(entryPoints) {
  return build({
    absWorkingDir: root,
    entryPoints,
    outdir: "out",
    write: false,
    bundle: true,
    minify: true,
    metafile: true,
    format: "iife",
    target: "es2022",
    legalComments: "none",
  });
}

const entryPointsOf = ({ folder }) => [`${folder}/main.tsx`, `${folder}/page.css`];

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

async function htmlOf(pageName) {
  const page = PAGES[pageName];
  const { outputFiles, metafile } = await bundle(entryPointsOf(page));
  const [script, style] = [".js", ".css"].map(
    (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text,
  );
  const notices = licenceNotices(metafile);
  if (/<!--|<\/script/i.test(script) || notices.includes("-->")) {
    throw new Error("the bundle holds text that would end its HTML element");
  }
  const digest = createHash("sha256").update(script).digest("base64");
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${digest}'`,
    // Plot puts a style element into each chart.
    "style-src 'unsafe-inline'",
    "img-src data:",
    ...page.rules,
  ];

  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<title>qaas ${pageName}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<div id="page"></div>
${page.content}
<script>${script}</script>
<!-- This page includes the following libraries.

${notices}
-->
</body>
</html>
`;
}

async function allLicences() {
  const { metafile } = await bundle(Object.values(PAGES).flatMap(entryPointsOf));
  return `${licenceNotices(metafile)}\n`;
}

const [what, outFile] = process.argv.slice(2);
writeFileSync(outFile, await (what === "licences" ? allLicences() : htmlOf(what)));

// Small projects, and campaigns on them from a new home, so that every cache is cold.
import fs from 'node:fs';

import { inTemporaryFolder, readJson, runQuietly } from './commands.mjs';
import { seconds } from './timing.mjs';

export const EMPTY_PROGRAM = 'int main(void) { return 0; }\n';

// It builds `p`, from every C file.
const MAKEFILE = 'CFLAGS = -O2\np: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n';

export function writeProject(folder, sources) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries({ Makefile: MAKEFILE, ...sources })) fs.writeFileSync(`${folder}/${name}`, text);
  return folder;
}

// Returns the wall seconds of `qaas run`, and its report. `prefix` goes before the command.
export function runCampaign(qaas, sources, keys, prefix = []) {
  return inTemporaryFolder((folder) => {
    const project = writeProject(`${folder}/project`, sources);
    const campaign = { build: { executable: 'p' }, check: 'exit-code', variants: 'orig', ...keys };
    fs.writeFileSync(`${project}/qaas.yaml`, JSON.stringify(campaign));
    const env = { ...process.env, QAAS_HOME: `${folder}/home`, QAAS_ACCESS: undefined };
    const wall = seconds(() => runQuietly([...prefix, qaas, 'run', '--out', `${folder}/out`], { cwd: project, env }));
    return { wall, report: readJson(`${folder}/out/report.json`) };
  });
}

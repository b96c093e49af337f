// Small projects, and campaigns on them.
import fs from 'node:fs';

import { inTemporaryFolder } from './commands.mjs';
import { coldCampaign } from './subjects.mjs';

export const EMPTY_PROGRAM = 'int main(void) { return 0; }\n';

// It builds `p`, from every C file.
const MAKEFILE = 'CFLAGS = -O2\np: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n';

export function writeProject(folder, sources) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries({ Makefile: MAKEFILE, ...sources })) fs.writeFileSync(`${folder}/${name}`, text);
  return folder;
}

// Returns what `coldCampaign` does.
export function runCampaign(qaas, sources, keys, prefix = []) {
  return inTemporaryFolder((folder) => {
    const project = writeProject(`${folder}/project`, sources);
    const campaign = { build: { executable: 'p' }, check: 'exit-code', variants: 'orig', ...keys };
    fs.writeFileSync(`${project}/qaas.yaml`, JSON.stringify(campaign));
    return coldCampaign(qaas, `${project}/qaas.yaml`, folder, { prefix });
  });
}

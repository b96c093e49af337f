// A campaign at ten times its usual size, in one respect at a time.
import { fileURLToPath } from 'node:url';

import { inTemporaryFolder, readJson } from './commands.mjs';
import { EMPTY_PROGRAM, runCampaign } from './invented.mjs';
import { show } from './targets.mjs';
import { estimate, shuffledRound } from './timing.mjs';

const numbered = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const PRINTING_PROGRAM = `#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) { for (long i = atol(words[1]); i > 0; --i) printf("step %12ld value = 1.250000\\n", i); }
`;

// Each gives the sources and keys for a size. The variants differ in code, so that all of them run.
const RESPECTS = {
  variants: [24, (count) => [{ 'p.c': '#ifndef N\n#define N 0\n#endif\nint n = N;\n' + EMPTY_PROGRAM },
    { variants: numbered(count, (i) => ({ name: `v${i}`, add_flags: `-DN=${i + 1}` })), measure: { rounds: 5 } }]],
  rounds: [1000, (rounds) => [{ 'p.c': EMPTY_PROGRAM }, { measure: { rounds } }]],
  'source files': [100, (count) => [
    { 'p.c': EMPTY_PROGRAM, ...Object.fromEntries(numbered(count, (i) => [`u${i}.c`, `int f${i}(int x) { return x + ${i}; }\n`])) },
    { measure: { rounds: 2 } }]],
  'lines of output': [300000, (lines) => [{ 'p.c': PRINTING_PROGRAM },
    { run: { command: `{executable} ${lines}` }, check: [{ same: 'stdout' }, { value: 'value = (\\S+)', match: 'last' }], measure: { rounds: 2 } }]],
};

function measure(qaas, [sources, keys]) {
  return inTemporaryFolder((folder) => {
    const watcher = [process.execPath, fileURLToPath(new URL('peak_memory.mjs', import.meta.url)), `${folder}/kib`];
    const { wall, report } = runCampaign(qaas, sources, keys, watcher);
    const rejected = report.variants.find((variant) => variant.status !== 'OK');
    if (rejected) throw new Error(`${rejected.name} is ${rejected.status}`);
    return { s: wall, MiB: readJson(`${folder}/kib`) / 1024 };
  });
}

export function growth(qaas) {
  for (const [respect, [usual, campaignOf]] of Object.entries(RESPECTS)) {
    const rounds = numbered(3, () => shuffledRound({
      small: () => measure(qaas, campaignOf(usual)),
      large: () => measure(qaas, campaignOf(10 * usual)),
    }));
    for (const [what, unit] of [['Time', 's'], ['Memory', 'MiB']]) {
      const median = (of) => estimate(rounds.map(of)).value;
      const ratio = median(({ small, large }) => large[unit] / small[unit]);
      show(`${what} for ${10 * usual} ${respect}, over ${usual}`,
        `${ratio.toFixed(1)}; ${median(({ large }) => large[unit]).toFixed(1)} ${unit}`, ratio <= 10);
    }
  }
}

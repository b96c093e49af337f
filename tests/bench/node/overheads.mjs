// What qaas adds to a run, a build and a campaign.
import fs from 'node:fs';

import { inTemporaryFolder, machineCode, readJson, runQuietly } from './commands.mjs';
import { EMPTY_PROGRAM, runCampaign, writeProject } from './invented.mjs';
import { show } from './targets.mjs';
import { cpu, estimate, seconds, shown, shuffledRounds } from './timing.mjs';

const median = (rounds, name) => estimate(rounds.map((round) => round[name])).value;

function withProgram(source, work) {
  return inTemporaryFolder((folder) => {
    runQuietly(['make'], { cwd: writeProject(folder, { 'p.c': source }) });
    return work(`${folder}/p`, folder);
  });
}

// A campaign's fixed costs are those of `start`.
export function runs(qaas) {
  const RUNS = 1000;
  const campaign = (rounds) => () => {
    const { wall, report } = runCampaign(qaas, { 'p.c': EMPTY_PROGRAM }, { measure: { rounds }, profile: 'none' });
    if (report.variants[0].runs.length < rounds) throw new Error('the report lacks runs');
    return wall;
  };
  const rounds = withProgram(EMPTY_PROGRAM, (program) => shuffledRounds(15, {
    many: campaign(RUNS + 1),
    one: campaign(1),
    xargs: () => seconds(() => runQuietly(['xargs', '-P1', '-n1', program], { input: 'x\n'.repeat(RUNS), stdio: 'pipe' })),
  }));
  const ratio = estimate(rounds.map(({ many, one, xargs }) => (many - one) / xargs));
  show('1,000 further runs, over xargs', `${shown(ratio)}; xargs takes ${median(rounds, 'xargs').toFixed(2)} s`, ratio.value <= 3);
  show('  The whole campaign, over xargs', shown(estimate(rounds.map(({ many, xargs }) => many / xargs))));
}

// It spins by the clock, so that it takes as long whatever the machine does.
const SPINNING_PROGRAM = `#include <time.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
int main(void) { for (double end = now() + 0.05; now() < end;) {} }
`;

export function clock(qaas) {
  const pinned = ['taskset', '-c', cpu];
  const rounds = withProgram(SPINNING_PROGRAM, (program, folder) => shuffledRounds(6, {
    ours: () => runCampaign(qaas, { 'p.c': SPINNING_PROGRAM }, { measure: { rounds: 20 }, profile: 'none' }, pinned)
      .report.variants[0].seconds,
    hyperfine: () => {
      runQuietly([...pinned, 'hyperfine', '-N', '--warmup=1', '--runs=20', `--export-json=${folder}/times.json`, program]);
      return readJson(`${folder}/times.json`).results[0].median;
    },
  }));
  const ratio = estimate(rounds.map(({ ours, hyperfine }) => ours / hyperfine));
  show('The time of a 50 ms program, over hyperfine\'s', `${shown(ratio)}; ours is ${(1000 * median(rounds, 'ours')).toFixed(2)} ms`,
    Math.abs(ratio.value - 1) <= 0.02);
}

// A short file, on which the shim weighs more than on most.
function unit(number) {
  const functions = Array.from({ length: 12 }, (_, i) => `double f${number}_${i}(double *a, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) for (int j = 0; j < i; ++j) sum += a[i] > ${i} ? a[j] * ${number + 2} : strlen(getenv("X"));
  return printf("%f", sum);
}\n`);
  return ['stdio', 'stdlib', 'string'].map((header) => `#include <${header}.h>\n`).join('') + functions.join('');
}

export function shim(qaas) {
  const FILES = 10;
  inTemporaryFolder((folder) => {
    const units = Object.fromEntries(Array.from({ length: FILES }, (_, i) => [`u${i}.c`, unit(i)]));
    const cwd = writeProject(`${folder}/project`, { 'p.c': EMPTY_PROGRAM, ...units });
    fs.writeFileSync(`${folder}/variant.yaml`, 'compiler: gcc\nflags: -O3\n');
    const env = { ...process.env, QAAS_HOME: `${folder}/home`, CCACHE_DISABLE: '1' };
    let first;
    const build = (words) => () => {
      const wall = seconds(() => runQuietly(words, { cwd, env }));
      const code = machineCode(`${cwd}/p`);
      if (!code.equals(first ??= code)) throw new Error('the two builds gave different code');
      return wall;
    };
    const rounds = shuffledRounds(51, {
      ours: build([qaas, 'with', `${folder}/variant.yaml`, '--', 'make', '-B']),
      plain: build(['make', '-B', 'CC=gcc', `CFLAGS=-O3 -g -ffile-prefix-map=${cwd}=.`]),
    });
    const ratio = estimate(rounds.map(({ ours, plain }) => ours / plain));
    show('A build through the shim, over one without',
      `${shown(ratio)}; a file takes ${(1000 * median(rounds, 'plain') / FILES).toFixed(0)} ms`, ratio.value <= 1.03);
  });
}

export function start(qaas) {
  const rounds = shuffledRounds(9, { wall: () => runCampaign(qaas, { 'p.c': EMPTY_PROGRAM }, {}).wall });
  const wall = estimate(rounds.map((round) => round.wall));
  show('From start to report, in seconds', shown(wall), wall.value < 2);
}

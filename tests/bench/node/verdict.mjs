// From source to verdict, beside the script that a user would write instead.
import fs from 'node:fs';

import { inTemporaryFolder, readJson, run, runQuietly } from './commands.mjs';
import { bestProgram, buildAfresh, campaignName, copyCampaignFolder, placed } from './subjects.mjs';
import { show } from './targets.mjs';
import { cpu, estimate, programSeconds, seconds, shown, shuffledRounds } from './timing.mjs';

const CXX = { gcc: 'g++', clang: 'clang++' };
const VARIANTS = Object.keys(CXX).flatMap((compiler) => ['-O2', '-O3'].flatMap((level) =>
  ['', '-march=native'].flatMap((target) => ['', '-funroll-loops', '-flto'].map((more) => {
    const flags = [level, target, more].filter(Boolean).join(' ');
    return { name: compiler + flags.replace(/ ?-/g, '_'), compiler, flags };
  }))));

const pathOf = (command) => String(run(['which', command], { stdio: 'pipe' }).stdout).trim();

// Under the usual names, so that the flags reach any build, and come last.
function compilersFor({ compiler, flags }, folder) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [names, real] of [[['cc', 'gcc'], compiler], [['c++', 'g++'], CXX[compiler]]]) {
    for (const name of names) fs.writeFileSync(`${folder}/${name}`, `#!/bin/sh\nexec ${pathOf(real)} "$@" ${flags}\n`, { mode: 0o755 });
  }
  return { ...process.env, PATH: `${folder}:${process.env.PATH}`, CCACHE_DISABLE: '1' };
}

// The variant with the lowest mean, which is the one that hyperfine names.
function scriptsWinner(report, work, cwd) {
  const timed = VARIANTS.map((variant, i) => {
    const folder = `${work}/${String(i).padStart(2, '0')}`;
    const program = buildAfresh(report, folder, { env: compilersFor(variant, `${folder}/compilers`) });
    runQuietly(['taskset', '-c', cpu, 'hyperfine', '--warmup=1', '--runs=10', `--export-json=${folder}/times.json`,
      report.campaign.run_command.replaceAll('{executable}', program)], { cwd });
    return { name: variant.name, program, mean: readJson(`${folder}/times.json`).results[0].mean };
  });
  return timed.reduce((best, each) => (each.mean < best.mean ? each : best));
}

export function verdict(qaas, file) {
  inTemporaryFolder((work) => {
    const env = { ...process.env, QAAS_HOME: `${work}/home`, QAAS_ACCESS: undefined };
    const ours = seconds(() => run([qaas, 'run', file, '--out', `${work}/out`, '--set', `variants=${JSON.stringify(VARIANTS)}`], { env }));
    const report = readJson(`${work}/out/report.json`);
    const cwd = copyCampaignFolder(file, `${work}/run`, [report.campaign.source]);
    let winner;
    const theirs = seconds(() => { winner = scriptsWinner(report, work, cwd); });
    show(`${campaignName(file)}: time to a verdict, over the script's`,
      `${(ours / theirs).toFixed(2)}; ${ours.toFixed(0)} s with ${report.campaign.run_count} runs, and ${theirs.toFixed(0)} s`, ours / theirs <= 0.6);

    const best = placed(bestProgram(`${work}/out`, report), `${work}/qa`);
    const time = (program) => () => programSeconds(report.campaign.run_command, program, cwd);
    const gain = estimate(shuffledRounds(15, { a: time(best), b: time(winner.program) }).map(({ a, b }) => b / a));
    show('  The speed of its winner, over the script\'s', `${shown(gain)}; ${report.verdict.best} and ${winner.name}`,
      gain.high >= 1 - report.campaign.margin);
  });
}

// From source to verdict, beside the script that a user would write instead.
import fs from 'node:fs';

import { inTemporaryFolder, readJson, run, runQuietly } from './commands.mjs';
import { bestProgram, buildAfresh, campaignName, coldCampaign, copyCampaignFolder, placed } from './subjects.mjs';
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

// The script's work for one variant.
function buildAndTime(variant, project, folder, cwd) {
  const program = buildAfresh(project, folder, { env: compilersFor(variant, `${folder}/compilers`) });
  runQuietly(['taskset', '-c', cpu, 'hyperfine', '--warmup=1', '--runs=10', `--export-json=${folder}/times.json`,
    project.campaign.run_command.replaceAll('{executable}', program)], { cwd });
  return { name: variant.name, program, mean: readJson(`${folder}/times.json`).results[0].mean };
}

export function verdict(qaas, file) {
  inTemporaryFolder((work) => {
    // Only to learn the commands that the script needs.
    const probe = { variants: 'orig', profile: 'none', 'measure.rounds': 1 };
    const project = coldCampaign(qaas, file, `${work}/probe`, { settings: probe }).report;
    const cwd = copyCampaignFolder(file, `${work}/run`, [project.campaign.source]);
    const timed = [];
    // Every other variant, so that no compiler or flag has one half to itself.
    const halfOfTheScript = (parity) => seconds(() => {
      for (const variant of VARIANTS.filter((_, i) => i % 2 === parity)) {
        timed.push(buildAndTime(variant, project, `${work}/${String(timed.length).padStart(2, '0')}`, cwd));
      }
    });
    // Half before and half after, so that a steady drift of the machine's speed cancels.
    const before = halfOfTheScript(0);
    const { wall: ours, report } = coldCampaign(qaas, file, work, { settings: { variants: VARIANTS } });
    const theirs = before + halfOfTheScript(1);
    show(`${campaignName(file)}: time to a verdict, over the script's`,
      `${(ours / theirs).toFixed(2)}; ${ours.toFixed(0)} s with ${report.campaign.run_count} runs, and ${theirs.toFixed(0)} s`, ours / theirs <= 0.6);
    const baseline = report.variants.find((variant) => variant.name === report.campaign.baseline);
    show('  A run of the baseline, and its noise', `${baseline.seconds.toFixed(1)} s, ${(100 * report.campaign.noise).toFixed(1)}%`);

    // The lowest mean is the one that hyperfine names.
    const winner = timed.reduce((best, each) => (each.mean < best.mean ? each : best));
    const best = placed(bestProgram(`${work}/out`, report), `${work}/qa`);
    const time = (program) => () => programSeconds(report.campaign.run_command, program, cwd);
    const gain = estimate(shuffledRounds(15, { a: time(best), b: time(winner.program) }).map(({ a, b }) => b / a));
    show('  The speed of its winner, over the script\'s', `${shown(gain)}; ${report.verdict.best} and ${winner.name}`,
      gain.high >= 1 - report.campaign.margin);
  });
}

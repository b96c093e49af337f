// See the script `deep`.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { findQaas, inTemporaryFolder, machineCode, readJson, run } from './commands.mjs';
import { bestProgram, buildAfresh, campaignName, copyCampaignFolder } from './subjects.mjs';
import { estimate, programSeconds, shown, shuffledRounds } from './timing.mjs';

const ROUNDS = 30;
const TARGET = 1.1;
const BASELINE = 'gcc_O3_native';

function usage(problem) {
  console.error(`${problem}\nusage: tests/bench/deep [--budget DURATION] [--out DIR] CAMPAIGN.yaml...`);
  process.exit(2);
}

function readArguments() {
  const options = { budget: { type: 'string' }, out: { type: 'string' } };
  let parsed;
  try {
    parsed = parseArgs({ options, allowPositionals: true });
  } catch (error) {
    usage(error.message);
  }
  const files = new Map();
  for (const file of parsed.positionals.map((given) => path.resolve(given))) {
    if (!fs.existsSync(file) || !fs.statSync(file).isFile()) usage(`${file} is no file`);
    const name = campaignName(file);
    if (files.has(name)) usage(`two campaigns would keep their results as ${name}`);
    files.set(name, file);
  }
  if (!files.size) usage('no campaign given');
  return { ...parsed.values, files };
}

function campaignReport(qaas, file, results, budget) {
  const json = `${results}/report.json`;
  if (fs.existsSync(json)) {
    console.error(`Reusing ${results}`);
  } else {
    const keys = ['variants=deep', `baseline=${BASELINE}`, ...(budget ? [`measure.budget=${budget}`] : [])];
    run([qaas, 'run', file, '--out', results, ...keys.flatMap((key) => ['--set', key])]);
  }
  const report = readJson(json);
  if (!report.verdict || !report.search?.steps[0]?.leader) {
    throw new Error(`${results} holds no finished search; remove it to run the campaign again`);
  }
  return report;
}

// As JSON, which is YAML too. The project's exempt files stay as they were in the campaign.
function writeVariant(file, report, { name, compiler, flags }) {
  const { keep_flags, file_target_flags } = report.best_build.variant_file;
  const keys = { name, compiler: name === 'orig' ? '' : compiler, flags, keep_flags, file_target_flags };
  fs.writeFileSync(file, JSON.stringify(Object.fromEntries(Object.entries(keys).filter(([, value]) => value.length))));
  return file;
}

function retime(qaas, file, results, report, work) {
  const leader = report.variants.find((variant) => variant.name === report.search.steps[0].leader);
  if (!leader) throw new Error(`the report has no variant ${report.search.steps[0].leader}`);
  const plain = { name: BASELINE, compiler: 'gcc', flags: '-O3 -march=native' };
  const build = (variantFile, name) => buildAfresh(report, `${work}/${name}`, { prefix: [qaas, 'with', variantFile, '--'] });
  const programs = {
    a: build(writeVariant(`${work}/a.yaml`, report, plain), 'a'),
    b: build(writeVariant(`${work}/b.yaml`, report, leader), 'b'),
    c: build(`${results}/best/variant.yaml`, 'c'),
  };
  const notes = [];
  const winner = machineCode(programs.c);
  if (!winner.equals(machineCode(bestProgram(results, report)))) {
    notes.push('the rebuilt winner\'s .text DIFFERS from that in best/');
  }
  if (winner.equals(machineCode(programs.b))) notes.push('the winner has the .text of the best of standard');

  const cwd = copyCampaignFolder(file, `${work}/run`, [report.campaign.source, path.dirname(results)]);
  const time = (program) => () => programSeconds(report.campaign.run_command, program, cwd);
  const rounds = shuffledRounds(ROUNDS, { a: time(programs.a), b: time(programs.b), c: time(programs.c) });
  return {
    overPlain: estimate(rounds.map(({ a, c }) => a / c)),
    overStandard: estimate(rounds.map(({ b, c }) => b / c)),
    leader: leader.name,
    notes,
  };
}

function printTable(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  for (const row of rows) console.log(row.map((cell, column) => cell.padEnd(widths[column])).join('  ').trimEnd());
}

function main() {
  const { budget, out: given, files } = readArguments();
  const qaas = findQaas();
  const out = given ? path.resolve(given) : fs.mkdtempSync(`${os.tmpdir()}/qaas-deep-results-`);
  fs.mkdirSync(out, { recursive: true });

  const rows = [['Program', 'Winner', 'Time', 'Runs', 'Variants', 'Claimed', `Over ${BASELINE}`, 'Over standard', 'Best of standard']];
  const remarks = [];
  const gains = [];
  let missed = false;
  for (const [name, file] of files) {
    // Campaigns are long, so one that fails does not cost the others their rows.
    try {
      const report = campaignReport(qaas, file, `${out}/${name}`, budget);
      console.error(`Rebuilding and timing ${name}`);
      const { overPlain, overStandard, leader, notes } =
        inTemporaryFolder((work) => retime(qaas, file, `${out}/${name}`, report, work));
      const { campaign, verdict, variants } = report;
      rows.push([name, verdict.best, `${Math.round(campaign.seconds)} s`, `${campaign.run_count}`, `${variants.length}`,
        verdict.kind === 'FASTER' ? shown(verdict.speedup) : verdict.kind, shown(overPlain), shown(overStandard), leader]);
      gains.push(overPlain.value);
      if (overStandard.high < 1) {
        notes.push('slower than the best of standard  MISSED');
        missed = true;
      }
      remarks.push(...notes.map((note) => `${name}: ${note}`));
    } catch (error) {
      rows.push([name, 'FAILED']);
      remarks.push(`${name}: ${error.message}`);
      missed = true;
    }
  }

  printTable(rows);
  console.log();
  for (const remark of remarks) console.log(remark);
  if (gains.length) {
    const mean = Math.exp(gains.reduce((sum, gain) => sum + Math.log(gain), 0) / gains.length);
    console.log(`Geometric mean of ${gains.length} over ${BASELINE}: ${mean.toFixed(3)}  >= ${TARGET.toFixed(2)}` +
      (mean >= TARGET ? '' : '  MISSED'));
    missed ||= !(mean >= TARGET);
  }
  console.log(`Results: ${out}`);
  return missed ? 1 : 0;
}

process.exitCode = main();

// A program's campaign, and copies of its source, its build and its inputs as the report describes them.
import fs from 'node:fs';
import path from 'node:path';

import { readJson, run, runQuietly } from './commands.mjs';
import { seconds } from './timing.mjs';

// The wall seconds of `qaas run` from an empty home in `folder`, so that every cache is cold, and its report.
// `prefix` goes before the command, and `settings` override the file's keys.
export function coldCampaign(qaas, file, folder, { prefix = [], settings = {} }) {
  const env = { ...process.env, QAAS_HOME: `${folder}/home`, QAAS_ACCESS: undefined };
  const sets = Object.entries(settings).flatMap(([key, value]) => ['--set', `${key}=${JSON.stringify(value)}`]);
  const wall = seconds(() => runQuietly([...prefix, qaas, 'run', file, '--out', `${folder}/out`, ...sets], { env }));
  return { wall, report: readJson(`${folder}/out/report.json`) };
}

// `prefix` goes before the build command. Give folders of one length, since a program's path shifts its
// stack and with it the time.
export function buildAfresh(report, folder, { prefix = [], env }) {
  const { build_command: command, bundle } = report.best_build;
  if (bundle.own_libraries.length) throw new Error('the program has libraries of its own');
  fs.mkdirSync(folder, { recursive: true });
  run(['cp', '-a', `${report.campaign.source}/.`, `${folder}/tree`]);
  runQuietly([...prefix, 'sh', '-c', command], { cwd: `${folder}/tree`, env, title: `the build in ${folder}` });
  return placed(`${folder}/${bundle.executable}`, folder);
}

export function placed(program, folder) {
  const copy = `${folder}/bin/${path.basename(program)}`;
  fs.cpSync(program, copy);
  return copy;
}

export const bestProgram = (results, report) => `${results}/best/${path.basename(report.best_build.bundle.executable)}`;

// A copy, since runs write files.
export function copyCampaignFolder(file, copy, skipped) {
  const folder = fs.realpathSync(path.dirname(file));
  const real = skipped.map((each) => fs.realpathSync(each));
  fs.cpSync(folder, copy, { recursive: true, dereference: true, filter: (entry) => entry === folder || !real.includes(entry) });
  return copy;
}

export function campaignName(file) {
  const { dir, name } = path.parse(file);
  return name === 'qaas' ? path.basename(dir) : name;
}

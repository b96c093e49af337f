import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

// Output goes to standard error, which leaves standard output to the figures.
export function run([command, ...words], options = {}) {
  const result = spawnSync(command, words, { stdio: ['ignore', 2, 2], ...options });
  if (result.error) throw result.error;
  if (result.status !== 0) {
    if (result.stderr) process.stderr.write(result.stderr.subarray(-2000));
    const ending = result.signal ?? `exit code ${result.status}`;
    throw new Error(`${options.title ?? path.basename(command)} ended with ${ending}`);
  }
  return result;
}

// It shows the end of its errors only if it fails.
export function runQuietly(words, options = {}) {
  return run(words, { stdio: ['ignore', 'ignore', 'pipe'], maxBuffer: 2 ** 28, ...options });
}

export function findQaas() {
  const given = process.env.QAAS;
  if (given) return given.includes('/') ? path.resolve(given) : given;
  const top = fileURLToPath(new URL('../../..', import.meta.url));
  run([`${top}scripts/build`]);
  return `${top}build/bin/qaas`;
}

export function inTemporaryFolder(work) {
  const folder = fs.mkdtempSync(`${path.resolve(os.tmpdir())}/qaas-bench-`);
  try {
    return work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  }
}

export const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

export function machineCode(program) {
  return inTemporaryFolder((folder) => {
    run(['objcopy', '-O', 'binary', '--only-section=.text', program, `${folder}/text`]);
    return fs.readFileSync(`${folder}/text`);
  });
}

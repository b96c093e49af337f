import { randomInt } from 'node:crypto';
import fs from 'node:fs';

import { run } from './commands.mjs';

// The last one, as the first tends to take the interrupts.
export const cpu = /^Cpus_allowed_list:.*?(\d+)$/m.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];

export function seconds(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

// Bash reads the clock, so that the time Node takes to start a process does not dilute the ratios.
export function programSeconds(command, program, cwd) {
  const script = 'start=$EPOCHREALTIME; (eval "$2") 3>&- || exit; echo "$start $EPOCHREALTIME" >&3';
  const { output } = run(
    ['taskset', '-c', cpu, 'bash', '-o', 'pipefail', '-c', script, 'bash', program, command.replaceAll('{executable}', '"$1"')],
    { cwd, env: { ...process.env, OMP_NUM_THREADS: '1' }, stdio: ['ignore', 'ignore', 2, 'pipe'], title: `a run of ${program}` });
  const [start, end] = String(output[3]).split(' ').map((stamp) => Number(stamp.replace(/\D/g, '')));
  return (end - start) / 1e6;
}

// Calls each of the named functions in random order, and returns their results by name.
export function shuffledRound(entrants) {
  const left = Object.entries(entrants);
  const order = Object.keys(entrants).map(() => left.splice(randomInt(left.length), 1)[0]);
  return Object.fromEntries(order.map(([name, measure]) => [name, measure()]));
}

// After a warm-up.
export function shuffledRounds(count, entrants) {
  return Array.from({ length: count + 1 }, () => shuffledRound(entrants)).slice(1);
}

// The median; from six values on, between the order statistics that the sign test gives at 95%.
export function estimate(values) {
  const sorted = [...values].sort((x, y) => x - y);
  const n = sorted.length;
  const value = (sorted[(n - 1) >> 1] + sorted[n >> 1]) / 2;
  if (n < 6) return { value };
  let outside = 0;
  for (let term = 0.5 ** n, tail = term; ; outside++) {
    term *= (n - outside) / (outside + 1);
    tail += term;
    if (tail > 0.025) break;
  }
  return { value, low: sorted[outside], high: sorted[n - 1 - outside] };
}

export const shown = ({ value, low, high }) => value.toFixed(3) + (low ? ` (${low.toFixed(3)}-${high.toFixed(3)})` : '');

// Usage: node peak_memory.mjs FILE COMMAND...
// Runs the command, and writes the sum of the peak KiB of each of qaas's programs; no other qaas may run.
// It has to watch them, since controller and agent are not the command's children.
import { spawn } from 'node:child_process';
import fs from 'node:fs';

const [file, command, ...words] = process.argv.slice(2);
const peaks = new Map();

function look() {
  for (const pid of fs.readdirSync('/proc').filter(Number)) {
    try {
      const [, name, kib] = /^Name:\s+(qaas\S*)$.*^VmHWM:\s+(\d+)/ms.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8')) ?? [];
      if (name) peaks.set(name, Math.max(peaks.get(name) ?? 0, Number(kib)));
    } catch {
      // It has ended.
    }
  }
}

const watch = setInterval(look, 25);
spawn(command, words, { stdio: 'inherit' }).on('exit', (code) => {
  clearInterval(watch);
  fs.writeFileSync(file, String([...peaks.values()].reduce((sum, kib) => sum + kib, 0)));
  process.exitCode = code ?? 1;
});

// See the script `speed`.
import fs from 'node:fs';
import path from 'node:path';

import { findQaas } from './commands.mjs';
import { growth } from './growth.mjs';
import { clock, runs, shim, start } from './overheads.mjs';
import { verdict } from './verdict.mjs';

const PARTS = new Map(Object.entries({ runs, clock, shim, start, growth }));

const words = process.argv.slice(2);
const named = words.filter((word) => PARTS.has(word));
const files = words.filter((word) => !PARTS.has(word));
for (const file of files.filter((each) => !fs.existsSync(each))) {
  console.error(`${file} is neither a campaign file nor one of: ${[...PARTS.keys()].join(', ')}`);
  process.exit(2);
}

const qaas = findQaas();
for (const name of words.length ? named : PARTS.keys()) PARTS.get(name)(qaas);
for (const file of files) verdict(qaas, path.resolve(file));

// A step of `npm run build:wire`. protons gives each absent field of bytes a new empty array, which costs three objects
// and a call into Node, for every message that is decoded. Nothing can change an empty array, so one will do.
import { readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';

for (const file of process.argv.slice(2)) {
  const source = readFileSync(file, 'utf8').replaceAll('uint8ArrayAlloc(0)', 'EMPTY');
  writeFileSync(file, `${source}\nconst EMPTY = uint8ArrayAlloc(0)\n`);
}

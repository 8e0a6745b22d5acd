// Writes the kernels' shaders into a module, since a page cannot read files. build.js runs it.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';

const FOLDER = 'backends/gpu/generated';

const shaders = readdirSync('shaders')
  .filter((file) => file.endsWith('.wgsl'))
  .sort()
  .map((file) => [basename(file, '.wgsl'), readFileSync(`shaders/${file}`, 'utf8')]);
const text = JSON.stringify(Object.fromEntries(shaders), null, 2);
mkdirSync(FOLDER, { recursive: true });
writeFileSync(`${FOLDER}/shaders.ts`, `export const SHADERS: Record<string, string> = ${text};\n`);

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadScenario, runScenario } from '../../dist/index.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';

const init = (...args) => scrutineer(['init', ...args], { cwd: scratch });
const read = (...path) => readFileSync(join(scratch, ...path), 'utf8');

it('writes a scenario that meets its expectations, and the schema that it points to', async () => {
  expect((await init()).code).toBe(0);
  const text = read('scenario.yaml');
  const schema = read(/^# yaml-language-server: \$schema=(.*)/.exec(text)[1]);
  expect(new Ajv({ allowUnionTypes: true }).validate(JSON.parse(schema), parse(text))).toBe(true);
  expect((await init('--schema')).stdout).toBe(schema);
  const { result } = await runScenario(loadScenario(join(scratch, 'scenario.yaml')));
  expect(result.expectations.map(({ met }) => met)).toEqual([true, true]);
});

it('writes JSON or INI, as the name says', async () => {
  await Promise.all([init('new/a.json'), init('new/a.ini')]);
  expect(read('new', JSON.parse(read('new/a.json')).$schema)).toContain('Scrutineer scenario');
  expect(loadScenario(join(scratch, 'new/a.json')).peers).toBe(12);
  expect(loadScenario(join(scratch, 'new/a.ini')).peers).toBe(200);
});

it('overwrites nothing', async () => {
  scratchFile('mine.yaml', 'mine');
  scratchFile('scrutineer.schema.json', 'mine');
  const [refused, warned] = await Promise.all([init('mine.yaml'), init('other.yaml')]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('exists already') });
  expect(warned).toMatchObject({ code: 0, stderr: expect.stringContaining('left alone') });
  expect([read('mine.yaml'), read('scrutineer.schema.json')]).toEqual(['mine', 'mine']);
});

import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { InputError, loadKernel } from '../../../dist/index.js';
import { readOptions } from '../../../games/race/charter.js';
import { systemCrypto } from '../../../net/crypto.js';
import { readCharter } from '../../../protocol/charter.js';
import { participantsOf } from '../../../sim/participants/participants.js';
import { parseScenario } from '../../../sim/scenario/load.js';
import { scratchFile } from '../../support/files.js';
import { run, scenarioOf } from '../../support/matches.js';
import { plugInFile, SHADER } from '../../support/plug-ins.js';

const charterOf = async (...kernels) =>
  (await participantsOf(scenarioOf({ peers: 3, referees: { kernels } }))).charter;

async function refusal(kernels, rest = {}) {
  const error = await run({ peers: 3, duration: 3, referees: { kernels }, ...rest }).catch(
    (e) => e,
  );
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

describe('a bad module is refused by its place:', () => {
  it.each([
    [{ before: 'throw new Error("boom");' }, /^:1:7: it threw as it was imported: boom$/],
    [{ version: '1 1' }, /^:4:1: this is not a JavaScript module: Unexpected number$/],
    [{ before: "import './helper.js';" }, /^: a plug-in's hash covers this file and its shader/],
    [{ before: "import 'yaml';" }, /cannot import or locate another/],
    [{ name: "'replay'" }, /^: default.name: a built-in kernel has this name/],
    [{ name: "'a,b'" }, /^: default.name: it is "a,b", and must be up to 40 lower-case/],
    [{ version: '1.5' }, /^: default.version: it is 1.5, and must be a whole number$/],
    [{ judge: undefined }, /^: default.judge: it is nothing, and must be a function that/],
    [{ judge: 'async () => null.x' }, /^: default.judge: it must be a function that is not async$/],
    [{ 'get history() { throw new Error("g"); }, wgsl': 'undefined' }, /as it was imported: g$/],
    [{ judge: undefined, juge: '() => 0' }, /unknown key "juge"; did you mean "judge"\?$/],
    [{ fields: "['px', 'control']" }, /default.fields.1: .*did you mean "controls"/],
    [{ wgsl: JSON.stringify(SHADER) }, /default.wgsl: .*must be the path of a .wgsl file/],
    [{ history: '33' }, /history is 33 samples, and at 40 ticks a second .* has 32$/],
    [{ history: '() => 0.5' }, /history\(\) failed: it gave 0.5/],
    [{ settings: '() => [1, 2 ** 31]' }, /settings\(\) failed: setting 1 is 2147483648, and must/],
    [{ settings: '() => 7' }, /it gave 7, and must give a list of integers/],
    [{ judge: '() => null.x' }, /^:8:21: judge\(\) failed: Cannot read properties of null/],
    [{ judge: '() => { throw "no"; }' }, /^: judge\(\) failed: no$/],
    [{ judge: '() => true' }, /it gave true, and must give { bad: true or false/],
    [{ judge: '() => ({ bad: 0, evidence: 1 })' }, /it gave { bad: 0, evidence: 1 }/],
    [{ judge: '() => ({ bad: false, evidence: NaN })' }, /its evidence is NaN/],
    [{ judge: '() => ({ bad: false, peaks: [0.5], evidence: 1 })' }, /a peak is 0.5/],
    [{ fields: "['py']" }, /might not agree under it: .*reads px, which is not in its fields$/],
    [
      { before: 'let n = 0;', judge: '() => ({ bad: false, evidence: n++ })' },
      /might not agree under it: .*and later/,
    ],
  ])('%j', async (changes, expected) => {
    const file = plugInFile(changes);
    const message = await refusal([file]);
    expect(message.startsWith(file)).toBe(true);
    expect(message.slice(file.length)).toMatch(expected);
  });

  it('no default export', async () => {
    const file = scratchFile('named.js', 'export const name = "x";');
    expect(await refusal([file])).toMatch(
      /named.js: a plug-in has an object as its default export/,
    );
  });

  it('a shader that is not there', async () => {
    expect(await refusal([plugInFile({ wgsl: "'gone.wgsl'" })])).toMatch(
      /gone.wgsl: there is no such/,
    );
  });

  it('two with one name', async () => {
    const [a, b] = [plugInFile(), plugInFile({ version: '2' })];
    expect(await refusal([a, b])).toBe(
      `${b}: ${a} is also named "stride"; give each plug-in its own name`,
    );
  });

  it('one that needs controls, on tracks', async () => {
    const tracks = { files: ['scenarios/data/figure-eight.txt'] };
    expect(await refusal([plugInFile({ fields: "['px', 'controls']" })], { tracks })).toMatch(
      /it reads controls, and tracks have none/,
    );
  });

  it.each([
    [{ mots: 1 }, /unknown option "mots"; did you mean "most"/],
    [{ most: '5 m' }, /"most" is "5 m"; give a value like its default, 5$/],
  ])('the options %j', async (options, expected) => {
    expect(await refusal([{ module: plugInFile(), options }])).toMatch(expected);
  });
});

describe('a scenario', () => {
  const parse = (kernels) => parseScenario(`referees:\n  kernels: ${kernels}`, 's.yaml').scenario;

  it.each([
    ['[gone.js]', /^s.yaml:2:13: referees.kernels.0.module: there is no file .*gone.js$/],
    ['[thrst]', /^s.yaml:2:13: .*did you mean "thrust"/],
    ['[{ kernel: replay, first_epok: 1 }]', /^s.yaml:2:31: .*did you mean "first_epoch"/],
    ['[{ first_epoch: 1 }]', /needs the key "kernel", for a built-in one, or "module"/],
    ['[{ module: a.js, options: 3 }]', /0.options: this takes keys and values/],
    ['[{ module: a.js, options: { x: .inf } }]', /options.x: a number must be finite/],
    ['[{ kernel: replay, first_epoch: 1 }]', /no kernel is in force in epoch 0;/],
    [
      '[{ kernel: reach, last_epoch: 4 }, { kernel: replay, first_epoch: 6 }]',
      /no kernel is in force in epoch 5; each of epochs 0 to 29 needs one/,
    ],
    ['[{ kernel: reach, last_epoch: 28 }]', /no kernel is in force in epoch 29/],
    ['[reach, { kernel: replay, first_epoch: 30 }]', /1: .*this match has epochs 0 to 29/],
    ['[{ kernel: reach, first_epoch: 3, last_epoch: 2 }]', /last_epoch must be at least/],
    ['[reach, { kernel: reach, first_epoch: 3 }]', /already puts this kernel in force in epoch 3/],
  ])('with the kernels %s is refused', (kernels, expected) => {
    expect(() => parse(kernels)).toThrow(expected);
  });

  it('runs no module as it loads, and loads again once resolved', () => {
    const file = plugInFile({ before: 'throw new Error("ran");' });
    const scenario = parse(`[${file}, { kernel: replay, last_epoch: 3 }, thrust]`);
    expect(scenario.referees.kernels).toEqual([
      'thrust',
      { kernel: 'replay', first_epoch: 0, last_epoch: 3 },
      { module: file, options: {}, first_epoch: 0 },
    ]);
    expect(parseScenario(JSON.stringify(scenario), 'other/s.json').scenario).toEqual(scenario);
  });
});

describe('the charter', () => {
  it('binds the code, the shader, the options and the epochs', async () => {
    const module = plugInFile({ shader: SHADER });
    const charters = [
      await charterOf('reach', module),
      await charterOf('reach', plugInFile({ shader: SHADER, before: '// other' })),
      await charterOf('reach', { module, options: { most: 6 } }),
      await charterOf('reach', { module, first_epoch: 1 }),
      await charterOf('reach', { module, last_epoch: 0 }),
      await charterOf({ kernel: 'reach', first_epoch: 1 }, module),
    ];
    writeFileSync(module.replace(/js$/, 'wgsl'), `${SHADER}\n`);
    charters.push(await charterOf('reach', module));
    expect(new Set(charters.map(String)).size).toBe(7);
  });

  it("owes nothing to the module's path, its line endings, or a default that is spelled out", async () => {
    const module = plugInFile();
    const copy = scratchFile('copy.mjs', readFileSync(module, 'utf8').replaceAll('\n', '\r\n'));
    expect(await charterOf({ module: copy, options: { most: 5 } })).toEqual(
      await charterOf(module),
    );
  });

  it('holds what a plug-in reads, so that a segment can be read without its code', async () => {
    const module = plugInFile({ fields: "['px', 'vy']", history: '7' });
    const { rules } = readCharter(systemCrypto, await charterOf(module));
    const [{ fields, history }] = readOptions(rules.game.options).kernels;
    expect([fields, history]).toEqual([0b10001, 7]);
  });
});

it('runs a module as it is now, not as it was when first loaded', async () => {
  const file = plugInFile();
  expect((await loadKernel(file)).version).toBe(1);
  writeFileSync(file, readFileSync(file, 'utf8').replace('version: 1', 'version: 2'));
  expect((await loadKernel(file)).version).toBe(2);
});

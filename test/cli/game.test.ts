import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadScenario } from '../../dist/index.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { KART, kartWith } from '../games/module/rig.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';

const SMALL = 'peers: 5\nduration: 4\nnetwork: { transport: virtual }\n';

describe('a scenario with a module', () => {
  it.each([
    ['physics: { drag: 1 }', /4:\d+: physics: only the race knows this key/],
    ['ships: { radius: 1 }', /ships: only the race/],
    ['humans: 1', /humans: only the race/],
    ['tracks: { files: [a.csv] }', /tracks: only the race/],
    ['referees: { kernels: [thrust] }', /referees.kernels: only the race/],
    ['referees: { backend: simd }', /referees.backend: only the race has kernels for simd/],
    ['cheaters: [{ cheat: speed, factor: 2 }]', /unknown key "factor"/],
    ['cheaters: [{ cheat: teleport }]', /cheaters.0.cheat: unknown cheat "teleport".*air-jump/],
    ['cheaters: [{ cheat: air-jmp }]', /did you mean "air-jump"/],
    ['cheaters: [{ cheat: custom, name: mine }]', /unknown key "name"/],
    ['cheaters: [{ cheat: false-update }]', /needs updates/],
  ])('refuses %s', async (line, error) => {
    const file = scratchFile('refused.yaml', `${SMALL}${line}\ngame: { module: hopper }`);
    expect(await scrutineer(['run', file])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(error),
    });
  });

  it.each([
    ['{ module: hoper }', /there is no file .*hoper; the bundled games are race, hopper/],
    ['{ module: hopper, targets: 3 }', /game.targets: only the race/],
    ['{ options: { laps: 3 } }', /game.options: this is for a game from a module/],
    [`{ module: ${KART}, options: { trak: 3 } }`, /unknown option "trak"/],
    [`{ module: ${KART}, options: { track: 3 m } }`, /give a value like its default, 20/],
    [`{ module: ${kartWith('bot: undefined')} }`, /the laboratory needs its "bot"/],
    [
      `{ module: ${kartWith('restore: undefined')} }`,
      /restore: it is nothing, and must be a function/,
    ],
    [
      `{ module: ${kartWith('', `import './${basename(scratchFile('typo.mjs', '\nlet;;('))}';`)} }`,
      /typo.mjs:2:1: this is not/,
    ],
    [`{ module: ${kartWith('step() {}')} }`, /at tick 1: step must return the state/],
    [`{ module: ${kartWith('save: () => [1]')} }`, /save must return a Uint8Array/],
    [`{ module: ${kartWith('position: () => [0, 0]')} }`, /three finite numbers/],
    [`{ module: ${kartWith('step: (')} }`, /\.mjs:4:1: this is not a JavaScript module/],
    [`{ module: ${scratchFile('none.mjs', 'export const a = 1;')} }`, /its default export/],
  ])('refuses the game %s', async (game, error) => {
    const file = scratchFile('refused.yaml', `${SMALL}game: ${game}`);
    expect(await scrutineer(['run', file])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(error),
    });
  });

  it("resolves without the race's keys, and loads as it is", () => {
    const scenario = JSON.parse(
      JSON.stringify(loadScenario('hopper', { 'game.module': 'Hopper' })),
    );
    expect(Object.keys(scenario)).not.toContain('physics');
    expect(JSON.parse(JSON.stringify(loadScenario(scenario)))).toEqual(scenario);
    expect(loadScenario('demo', { 'game.module': 'race' })).toEqual(loadScenario('demo'));
  });
});

describe('a game that `init` wrote', async () => {
  const cwd = join(scratch, 'new');
  mkdirSync(cwd);
  const inFolder = (...args) => scrutineer(args, { cwd });
  const initialised = await inFolder('init', '--game', 'buggy');
  const played = await inFolder('run', 'buggy.yaml', '--out', 'out', '--record');

  it('comes with a scenario and a test, passes the doctor, and has its cheaters convicted', async () => {
    expect([initialised.code, played.code]).toEqual([0, 0]);
    expect(readdirSync(cwd)).toEqual(expect.arrayContaining(['buggy.mjs', 'buggy.test.mjs']));
    const { code, stdout } = await inFolder('doctor', '--game', 'buggy.mjs', '--json');
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { name: 'buggy', passed: true }]);
    expect(readFileSync(join(cwd, 'out', 'report.html'), 'utf8')).toContain(
      'replayed the game buggy.mjs',
    );
  });

  it('is not written over', async () => {
    expect(await inFolder('init', '--game', 'buggy.yml')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('buggy.mjs: this exists already'),
    });
  });

  it('has its files verified only by that very game', async () => {
    const verify = (...flags) => inFolder('verify', 'out/proofs', 'out/podium.json', ...flags);
    expect((await verify('--game', 'buggy.mjs')).code).toBe(0);
    expect(await verify()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('with --game FILE'),
    });
    const heavier =
      "name: 'buggy', step: (state, ...rest) => kart.step({ ...state, speed: 0.99 * state.speed }, ...rest)";
    expect(await verify('--game', kartWith(heavier))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('another game, version or build'),
    });
  });

  it('is replayed with no code, each player with its score and each cheat with its two paths', () => {
    const source = new ReplaySource(join(cwd, 'out'));
    const { peers } = JSON.parse(readFileSync(join(cwd, 'out', 'result.json'), 'utf8'));
    const shown = source.state(source.info.ticks).peers;
    const clear = [...peers.keys()].filter((peer) => peers[peer].standing === 'clear');
    expect(clear.map((peer) => shown[peer].targets_reached)).toEqual(
      clear.map((peer) => peers[peer].score),
    );
    expect(shown.map(({ position }) => position[1])).toEqual(peers.map((_, peer) => 2 * peer));
    const { segment } = source.explain(peers.findIndex(({ cheat }) => cheat));
    expect(segment.claimed[0]).toEqual(segment.lawful[0]);
    expect(segment.claimed.at(-1)).not.toEqual(segment.lawful.at(-1));
    expect(segment.strayed_tick).toBeLessThanOrEqual(segment.first_bad_tick);
  });

  it("has a recording that the race's kernels do not judge", async () => {
    const { code, stdout, stderr } = await inFolder('check', 'out');
    expect([code, stdout + stderr]).toEqual([
      2,
      expect.stringContaining('only its game can judge'),
    ]);
    expect((await inFolder('generate', 'buggy.yaml', '--out', 'flights')).stderr).toContain(
      'run --record',
    );
  });
});

it('plays a sweep again once a file that the game imports has changed', async () => {
  scratchFile('engine.mjs', 'export const name = "first";');
  const game = kartWith('name', "import { name } from './engine.mjs';");
  const file = scratchFile('swept.yaml', `${SMALL}game: { module: ${game} }`);
  const out = join(scratch, 'swept');
  const journalLines = async () => {
    const { code } = await scrutineer([
      'sweep',
      file,
      '--vary',
      'game.options.track=5,9',
      '--runs',
      '1',
      '--out',
      out,
    ]);
    expect(code).toBe(0);
    const journal = readdirSync(out).find((name) => name.endsWith('.jsonl'));
    return readFileSync(join(out, journal), 'utf8').match(/^.+$/gm).length;
  };
  const first = await journalLines();
  expect(await journalLines()).toBe(first);
  scratchFile('engine.mjs', 'export const name = "second";');
  expect(await journalLines()).toBe(first + 2);
});

it('refuses a game whose import has changed since this process ran it', async () => {
  scratchFile('part.mjs', 'export const version = 1;');
  const game = kartWith('version', "import { version } from './part.mjs';");
  expect((await scrutineer(['doctor', '--game', game])).code).toBe(0);
  scratchFile('part.mjs', 'export const version = 2;');
  expect((await scrutineer(['doctor', '--game', game])).stderr).toMatch(
    /part.mjs: this has changed/,
  );
});

it("tries a kernel on the user's own flights", async () => {
  // The pilot is seldom so slow, so its flights give this rule no evidence.
  const kernel = scratchFile(
    'walk.js',
    `export default { name: 'walk', version: 1, fields: ['px'], judge({ planes: { px } }, i) {
      const step = Math.abs(px[i] - px[i - 1]) | 0;
      return { bad: step > 3000, evidence: step > 3000 ? 0 : px[i] };
    } };`,
  );
  const rows = Array.from({ length: 800 }, (_, i) => `${i / 40},${i / 40 + Math.sin(i / 90)},0,0`);
  const walk = scratchFile('walk.csv', ['t,x,y,z', ...rows].join('\n'));
  const ours = await scrutineer(['doctor', '--kernel', kernel]);
  expect([ours.code, ours.stdout]).toEqual([1, expect.stringContaining('with --flights')]);
  const own = await scrutineer(['doctor', '--kernel', kernel, '--flights', walk]);
  expect([own.code, own.stdout]).toEqual([0, expect.stringContaining('fault with 0 of 80 honest')]);
});

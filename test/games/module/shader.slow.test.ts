// A game's own shader, on a real adapter.
import { readFileSync } from 'node:fs';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { openGpu } from '../../../backends/gpu/gpu.js';
import { hopperLoad } from '../../../bench/hopper.js';
import { checkGame } from '../../../dist/index.js';
import hopper, { nextCoin } from '../../../games/hopper/hopper.js';
import { ModuleMovement } from '../../../games/module/movement.js';
import { compareShader } from '../../../games/module/shader-check.js';
import { hasGpu } from '../../backends/has-gpu.js';
import { flipped } from '../../backends/stepped.js';
import { scrutineer } from '../../support/cli.js';
import { scratchFile } from '../../support/files.js';
import { convicted, run, withRole } from '../../support/matches.js';
import { needs } from '../../support/needs.js';
import { HOPPER, KART, PADDED } from './rig.js';

const gpuPresent = await hasGpu();
const HOPPER_URL = new URL('../../../dist/games/hopper/hopper.js', import.meta.url).href;
let written = 0;

/** Hopper, with `right` in its shader replaced by `wrong`. */
function hopperWith(right, wrong, parts = '') {
  expect(hopper.wgsl()).toContain(right);
  const wgsl = JSON.stringify(hopper.wgsl().replace(right, wrong));
  const code = `import hopper from '${HOPPER_URL}';\nexport default { ...hopper, wgsl: ${wgsl}, ${parts} };`;
  return scratchFile(`hopper-${written++}.mjs`, code);
}

const playing = (backend, module = 'hopper', start = 1) =>
  run({
    game: { ...HOPPER, module },
    duration: 8,
    referees: { backend },
    cheaters: [{ cheat: 'speed', start }, { cheat: 'phantom-coin' }],
  });

it.each([KART, PADDED])('refuses gpu for a game that cannot use it: %s', async (module) => {
  await expect(run({ game: { module }, referees: { backend: 'gpu' } })).rejects.toThrow(
    'gpu needs a game with wgsl',
  );
});

it('says that a shader is untried where there is no GPU', async (context) => {
  needs(context, process.platform === 'linux', 'Vulkan as the only way to a GPU');
  const env = { VK_ICD_FILENAMES: '/none.json', VK_DRIVER_FILES: '/none.json' };
  const { code, stdout } = await scrutineer(['doctor', '--game', 'hopper'], { env });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/skipped +shader +no WebGPU adapter/)]);
});

describe('with a GPU', () => {
  beforeEach((context) => needs(context, gpuPresent, 'a WebGPU adapter'));

  it('hopper has one digest on every backend', async () => {
    const onCpu = await playing('auto');
    expect([onCpu.backend, convicted(onCpu)]).toEqual(['js', withRole(onCpu, 'cheater')]);
    for (const [choice, backend] of [
      ['gpu', 'gpu'],
      [['gpu', 'js'], 'gpu+js'],
    ])
      expect(await playing(choice)).toMatchObject({ digest: onCpu.digest, backend, warnings: [] });
  });

  it('a shader that fails its self-test gives way to step, with a warning', async () => {
    const result = await playing('gpu', hopperWith('vz -= GRAVITY', 'vz -= GRAVITY + 1'));
    expect(result.warnings).toEqual([expect.stringMatching(/differs from step at tick.*on js/)]);
    expect([result.backend, convicted(result)]).toEqual(['js', withRole(result, 'cheater')]);
  });

  it('a shader that goes wrong after its self-test accuses nobody, and by default is not run', async () => {
    const module = hopperWith('= RUN *', '= (RUN + i32(context.tick > 300)) *');
    const wronged = await playing('gpu', module);
    expect([wronged.backend, convicted(wronged)]).toEqual(['gpu', withRole(wronged, 'cheater')]);
    // From here on the shader would pass the cheat, and a referee that believed it would be convicted.
    const result = await playing('auto', module, 5);
    expect([result.backend, convicted(result)]).toEqual(['js', withRole(result, 'cheater')]);
  });

  describe('its judge', () => {
    const { game, arrived, movements, votes } = hopperLoad(60 * 60);

    it('needs no step for an honest segment, and gives what step does for any other', async () => {
      const gpu = await openGpu({ stagingBytes: 1 });
      const stepped = vi.spyOn(ModuleMovement.prototype, 'judge');
      expect(await game.judgeOn(gpu)(movements)).toEqual(votes);
      expect(stepped).not.toHaveBeenCalled();

      const { header, body } = arrived[7];
      const changed = [
        ...Array.from({ length: 8 * body.length }, (_, bit) => [header, flipped(body, bit)]),
        ...['score', 'scoreTick'].map((key) => [{ ...header, [key]: header[key] + 1 }, body]),
        [{ ...header, pose: flipped(header.pose, 0) }, body],
      ].flatMap(([claim, bytes]) => game.decode(claim, bytes, []) ?? []);
      const judged = await game.judgeOn(gpu)(changed);
      expect(judged).toEqual(changed.map((movement) => movement.judge()));
      expect(judged.filter(({ firstBadTick }) => firstBadTick > 0).length).toBeGreaterThan(300);
      await gpu.close();
    });

    it('votes rightly whichever word of a result is spoiled', async () => {
      const gpu = await openGpu();
      const spoiling = async (program, records, width) =>
        (await gpu.run(program, records, width)).map((word, at) =>
          at % width === Math.floor(at / width) % width ? word ^ 1 : word,
        );
      expect(await game.judgeOn({ run: spoiling })(movements)).toEqual(votes);
      await gpu.close();
    });

    it("draws the edges of hopper's coins and shoves where step's floats do", async () => {
      const script = (place, more) => {
        const [x, y, z] = place;
        const start = hopper.save({ x, y, z, vz: 70, cooldown: 0, coins: 0 });
        return {
          player: 0,
          tick: 9,
          scoreTick: 0,
          start,
          inputs: [Uint8Array.of(0)],
          others: [],
          ...more,
        };
      };
      const edges = (centre, reach) =>
        [0, 1, 2].flatMap((axis) =>
          [-reach - 1, -reach, 1 - reach, 0, reach - 1, reach, reach + 1].map((by) =>
            centre.with(axis, centre[axis] + by),
          ),
        );
      const coins = [0, 1, 2, 3, 4, 5].flatMap((player) => {
        const coin = nextCoin({ coins: 0 }, player).map((metres) => metres * 10_000);
        return edges(coin, 6000).map((place) => script(place, { player }));
      });
      const shoves = [-4 * 65_536, 131_071].flatMap((units) => {
        const position = [units / 65_536, 0, 0];
        const others = [{ player: 1, tick: 0, position, pose: Uint8Array.of(1) }];
        const centre = [Math.round(position[0] * 10_000), 0, 0];
        return edges(centre, 10_000).map((place) => script(place, { others }));
      });
      const [gpu, scripts] = [await openGpu(), [...coins, ...shoves]];
      expect(await compareShader(game.engine, gpu, scripts)).toBe(scripts.length);
      await gpu.close();
    });
  });

  describe('doctor', () => {
    const shaderCheck = async (file) => (await checkGame(file)).checks.at(-1);

    it("passes hopper's", async () => {
      expect(await shaderCheck('hopper')).toMatchObject({
        check: 'shader',
        outcome: 'passed',
        detail: expect.stringContaining('120 of 120 honest'),
      });
    });

    it("passes the manual's, which has no score and no meeting", async () => {
      const [, code] = /```js\n([^`]*wgsl: `[^]*?)```/.exec(
        readFileSync('docs/library.md', 'utf8'),
      );
      expect(await shaderCheck(scratchFile('walker.mjs', code))).toMatchObject({
        check: 'shader',
        outcome: 'passed',
      });
    });

    const refusing = `step: (state, input, context) => { if (input[0] > 63) throw new Error('no key'); return hopper.step(state, input, context); }`;
    it.each([
      [
        'is wrong in honest play',
        ['vz = JUMP', 'vz = JUMP - 1'],
        /differs from step at tick \d+, in byte/,
      ],
      ['is wrong only on a junk state', ['= state[4];', '= state[4] & 127;'], /in byte/],
      ['is wrong only on a junk input', ['input(0) &', '(input(0) | input(1)) &'], /in byte/],
      [
        'is wrong only on a junk pose',
        ['poseByte(other, 0) == 1', 'poseByte(other, 0) > 0'],
        /in byte/,
      ],
      [
        'plays on where step throws',
        ['', '', refusing],
        /throws at tick \d+, and the shader does not decline/,
      ],
      ['declines everything', ['coins == 0xffff', 'true'], /declines every stretch/],
      ['does not compile', ['var vz', 'var vz: Nothing'], /does not compile.*Nothing/],
    ])('fails one that %s', async (_, change, detail) => {
      expect(await shaderCheck(hopperWith(...change))).toMatchObject({
        outcome: 'failed',
        detail: expect.stringMatching(detail),
      });
    });
  });
});

// Plug-ins on the GPU, which each test opens afresh.
import { beforeEach, describe, expect, it } from 'vitest';
import { checkKernel, runScenario } from '../../../dist/index.js';
import { hasGpu } from '../../backends/has-gpu.js';
import { bundled, convicted, run, withRole } from '../../support/matches.js';
import { needs } from '../../support/needs.js';
import { failsOn, HOSTILE, plugInFile, SHADER, SPEED_ZONE } from '../../support/plug-ins.js';
import { failures, outcomes } from './checks.js';

beforeEach(async (context) => needs(context, await hasGpu(), 'a WebGPU adapter'));

describe('the check of a shader', () => {
  it.for([
    ['the worked example', () => SPEED_ZONE],
    ['one whose peaks can be negative', () => plugInFile({ shader: SHADER })],
  ])('passes %s', async ([, file]) => {
    expect(new Set(Object.values(outcomes(await checkKernel(file()))))).toEqual(
      new Set(['passed']),
    );
  });

  it.for([
    ['another checksum', 'mixed(step, i)', 'step', /the reference gave .*, and the shader/],
    ['a slip at one extreme', 'step < -setting(0)', 'abs(step) > setting(0)', /on junk batch/],
    ['a syntax error', 'let step', 'lett step', /it does not run: .*expected/],
  ])('fails %s', async ([, right, wrong, detail]) => {
    expect(await failures({ shader: SHADER.replace(right, wrong) })).toEqual({
      shader: expect.stringMatching(detail),
    });
  });
});

describe('on the gpu backend', () => {
  const playOn = (backend, module) =>
    run({
      peers: 4,
      duration: 4,
      cheaters: [{ cheat: 'teleport' }],
      referees: { backend, kernels: ['reach', module] },
    });

  it.for([
    ['no shader', undefined, []],
    ['a wrong shader', SHADER.replace('mixed(step, i)', 'step'), [expect.stringMatching(/stride/)]],
    ['a broken shader', 'fn judge(', [expect.any(String)]],
  ])('a plug-in with %s gives the same match', async ([, shader, warnings]) => {
    const module = plugInFile({ shader });
    const { digest } = await playOn('js', module);
    expect(await playOn('gpu', module)).toMatchObject({ digest, warnings });
  });
});

it('the speed-limit zone gives the digest of js', async () => {
  const play = (backend) => runScenario(bundled('speed-zone', { 'referees.backend': backend }));
  const { digest } = (await play('js')).result;
  expect((await play('gpu')).result).toMatchObject({ backend: 'gpu', digest, warnings: [] });
});

it('a sample on which the reference throws is bad, though the shader passes it', async () => {
  const [cheater, hostile] = HOSTILE.leap;
  const kernels = [failsOn(hostile, 'throw new Error("here")')];
  const play = (backend) =>
    run({ peers: 4, duration: 4, cheaters: [cheater], referees: { backend, kernels } });
  const [{ digest }, result] = [await play('js'), await play('gpu')];
  expect(result).toMatchObject({ backend: 'gpu', digest, metrics: { detection_rate: 1 } });
  expect(convicted(result)).toEqual(withRole(result, 'cheater'));
});

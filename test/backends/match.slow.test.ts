// A match whose referees replay on each backend. A proof is checked by the reference, so a device
// that differed would convict its referees.
import { expect, it, vi } from 'vitest';
import { openAlone } from '../../backends/open.js';
import { CITED } from '../../games/race/physics/push.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { play } from '../../sim/play/play.js';
import { resultOf } from '../../sim/score/result.js';
import { convicted, scenarioOf, withRole } from '../support/matches.js';
import { needs } from '../support/needs.js';
import { hasGpu } from './has-gpu.js';

const scenario = scenarioOf({
  peers: 6,
  duration: 6,
  physics: {
    bounds: [80, 80, 80],
    collisions: true,
    wells: [{ radius: 5 }],
    asteroids: [{ count: 20 }],
  },
  ships: { radius: [4, 6] },
  cheaters: [{ cheat: 'ghost' }, { cheat: 'teleport', start: 3 }],
});

async function playOn(name) {
  const backend = await openAlone(name);
  const replay = vi.spyOn(backend, 'replay');
  const played = await play(await participantsOf(scenario), 'peers', { backends: [backend] });
  await backend.close();
  const cited = replay.mock.calls
    .flatMap(([{ segments }]) => segments)
    .filter(({ vicinity }) => vicinity.passages.some(({ crowd }) => crowd === CITED));
  expect(cited.length).toBeGreaterThan(0);
  return resultOf(played).result;
}

it.for(['simd', 'gpu'])(
  'among wells, asteroids and ships, %s plays as js does',
  async (name, context) => {
    needs(context, name !== 'gpu' || (await hasGpu()), 'a WebGPU adapter');
    const result = await playOn(name);
    expect(result.digest).toBe((await playOn('js')).digest);
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    expect(convicted(result)).toHaveLength(2);
  },
);

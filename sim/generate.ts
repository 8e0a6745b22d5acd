// Flies each ship alone, with no network and no referee. The flights are those of a run with that seed.
import { setImmediate } from 'node:timers/promises';
import { cheatingFlight } from './adversaries/movement.js';
import { castOf, matchOf } from './cast.js';
import { ownFlight, plotFor } from './flights.js';
import { Recorder, type Filed } from './recorder.js';
import type { RunOptions } from './run.js';
import type { Scenario } from './scenario/schema.js';

/** How often the event loop gets a turn, so that a Ctrl-C is heard. */
const BREATH_TICKS = 1 << 14;

export interface GenerateOptions extends Pick<RunOptions, 'signal' | 'onWarning' | 'onNote'> {
  onProgress?(share: number): void;
}

export interface Generated extends Filed {
  samples: number;
  /** Stopped early: the ship that was flying is kept as far as it came. */
  interrupted: boolean;
}

export async function generate(
  scenario: Scenario,
  folder: string,
  options: GenerateOptions = {},
): Promise<Generated> {
  const { signal } = options;
  const cast = await castOf(scenario);
  cast.remarks.assumptions.forEach((text) => options.onNote?.(text));
  cast.remarks.warnings.forEach((text) => options.onWarning?.(text));
  const match = matchOf(cast);
  const recorder = new Recorder(folder);
  const idle = new Map<string, number>();
  let samples = 0;
  try {
    for (const [peer, actor] of cast.actors.entries()) {
      if (signal?.aborted) break;
      const tape = recorder.tape(match, peer);
      const plot = plotFor(cast, actor, match, () => undefined, tape);
      const { flight: own } = ownFlight(actor, plot, tape);
      const flight = tape.around(actor.cheating ? cheatingFlight(own, actor.cheating, plot) : own);
      const ticks = match.ticksDue(peer);
      let ship = match.spawn(peer);
      samples++;
      for (let tick = 1; tick <= ticks && !signal?.aborted; tick++) {
        ship = flight.advance(ship, tick);
        if (++samples % BREATH_TICKS > 0) continue;
        options.onProgress?.((peer + tick / ticks) / cast.actors.length);
        await setImmediate();
      }
      recorder.finish(tape);
      const cheat = actor.cheating?.cheat;
      if (cheat && tape.label === 'clean') idle.set(cheat, (idle.get(cheat) ?? 0) + 1);
    }
    for (const [cheat, peers] of idle)
      options.onWarning?.(`${cheat} left ${peers} of its flights legal, so they are in clean/`);
    return { ...recorder.keep(), samples, interrupted: signal?.aborted ?? false };
  } finally {
    recorder.close();
  }
}

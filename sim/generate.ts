// Flies a scenario's ships with no network and no referee. Unless they collide, the flights are those
// of a run with that seed.
import { setImmediate } from 'node:timers/promises';
import type { Flight } from '../physics/flight.js';
import type { Match } from '../protocol/match.js';
import { cheatingFlight } from './adversaries/movement.js';
import { castOf, matchOf, type Cast } from './cast.js';
import { ownFlight, plotFor } from './flights.js';
import { Lockstep } from './lockstep.js';
import { Recorder, type Filed, type Tape } from './recorder.js';
import type { RunOptions } from './run.js';
import type { Scenario } from './scenario/schema.js';

/** How often the event loop gets a turn, so that a Ctrl-C is heard. */
const BREATH_SAMPLES = 1 << 14;
/** The same, in lockstep, where a tick's cost follows the bodies. */
const BREATH_MS = 50;

export interface GenerateOptions extends Pick<RunOptions, 'signal' | 'onWarning' | 'onNote'> {
  onProgress?(share: number): void;
}

export interface Generated extends Filed {
  samples: number;
  /** Stopped early: whatever was flying is kept as far as it came. */
  interrupted: boolean;
}

export async function generate(
  scenario: Scenario,
  folder: string,
  options: GenerateOptions = {},
): Promise<Generated> {
  const cast = await castOf(scenario);
  cast.remarks.assumptions.forEach((text) => options.onNote?.(text));
  cast.remarks.warnings.forEach((text) => options.onWarning?.(text));
  const match = matchOf(cast);
  const recorder = new Recorder(folder, '`generate`', scenario);
  const idle = new Map<string, number>();
  const airfield: Airfield = {
    launch(peer) {
      const actor = cast.actors[peer];
      const tape = recorder.tape(match, peer);
      const plot = plotFor(cast, actor, match, () => undefined, tape);
      const { flight: own } = ownFlight(actor, plot, tape);
      const flight = tape.around(actor.cheating ? cheatingFlight(own, actor.cheating, plot) : own);
      return { flight, tape };
    },
    land(tape) {
      recorder.finish(tape);
      const cheat = cast.actors[tape.peer].cheating?.cheat;
      if (cheat && tape.label === 'clean') idle.set(cheat, (idle.get(cheat) ?? 0) + 1);
    },
  };
  try {
    const samples = await (match.surroundings
      ? flyTogether(match, airfield, options, cast)
      : flyInTurn(match, airfield, options));
    for (const [cheat, peers] of idle)
      options.onWarning?.(`${cheat} left ${peers} of its flights legal, so they are in clean/`);
    const interrupted = options.signal?.aborted ?? false;
    return { ...recorder.keep(!interrupted), samples, interrupted };
  } finally {
    recorder.close();
  }
}

/** Where each recorded flight begins and ends. */
interface Airfield {
  launch(peer: number): { flight: Flight; tape: Tape };
  land(tape: Tape): void;
}

/** Gives the number of samples. */
async function flyInTurn(
  match: Match,
  airfield: Airfield,
  options: GenerateOptions,
): Promise<number> {
  const { signal } = options;
  let samples = 0;
  for (let peer = 0; peer < match.peers && !signal?.aborted; peer++) {
    const { flight, tape } = airfield.launch(peer);
    const ticks = match.ticksDue(peer);
    let ship = match.spawn(peer);
    samples++;
    for (let tick = 1; tick <= ticks && !signal?.aborted; tick++) {
      ship = flight.advance(ship, tick);
      if (++samples % BREATH_SAMPLES > 0) continue;
      options.onProgress?.((peer + tick / ticks) / match.peers);
      await setImmediate();
    }
    airfield.land(tape);
  }
  return samples;
}

async function flyTogether(
  match: Match,
  airfield: Airfield,
  options: GenerateOptions,
  { scenario }: Cast,
): Promise<number> {
  const { ticks } = match.rules;
  const world = await Lockstep.open(match, scenario.physics.backend, (text) =>
    options.onWarning?.(text),
  );
  try {
    const fleet = match.members.map((_, peer) => airfield.launch(peer));
    let ships = match.members.map((_, peer) => match.spawn(peer));
    let tick = 1;
    for (let breathMs = 0; tick <= ticks && !options.signal?.aborted; tick++) {
      const arounds = await world.meet(tick, ships);
      ships = ships.map((ship, peer) => fleet[peer].flight.advance(ship, tick, arounds[peer]));
      if (performance.now() < breathMs) continue;
      options.onProgress?.(tick / ticks);
      await setImmediate();
      breathMs = performance.now() + BREATH_MS;
    }
    for (const { tape } of fleet) airfield.land(tape);
    return tick * match.peers;
  } finally {
    await world.close();
  }
}

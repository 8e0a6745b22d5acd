// Flies a scenario's ships with no network and no referee. Unless they collide, the flights are those
// of a run with that seed.
import { setImmediate } from 'node:timers/promises';
import type { Flight } from '../../games/race/physics/flight.js';
import type { RaceMatch } from '../../games/race/race.js';
import { cheatingFlight } from '../adversaries/cheating.js';
import { adversaryContextFor, ownFlight } from '../participants/flights.js';
import { matchOf, participantsOf, type Participants } from '../participants/participants.js';
import type { Scenario } from '../scenario/schema.js';
import { WorldStepper } from './world-stepper.js';
import type { RunOptions } from './options.js';
import { Recorder, type Filed, type FlightRecording } from './recorder.js';

/** How often the event loop gets a turn, so that Ctrl-C is handled. */
const YIELD_SAMPLES = 1 << 14;
/** The same, in one world, where a tick's cost follows the bodies. */
const YIELD_MS = 50;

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
  const participants = await participantsOf(scenario);
  participants.remarks.assumptions.forEach((text) => options.onNote?.(text));
  participants.remarks.warnings.forEach((text) => options.onWarning?.(text));
  // A scenario for flights has no module.
  const match = matchOf(participants) as RaceMatch;
  const recorder = new Recorder(folder, '`generate`', scenario);
  const idle = new Map<string, number>();
  const recordings: Recordings = {
    begin(peer) {
      const participant = participants.roster[peer];
      const recording = recorder.recording(match, peer);
      const adversary = adversaryContextFor(
        participants,
        participant,
        match,
        () => undefined,
        recording,
      );
      const { flight: own } = ownFlight(participant, adversary, recording);
      const flight = recording.around(
        participant.cheating ? cheatingFlight(own, participant.cheating, adversary) : own,
      );
      return { flight, recording };
    },
    finish(recording) {
      recorder.finish(recording);
      const cheat = participants.roster[recording.peer].cheating?.cheat;
      if (cheat && recording.label === 'clean') idle.set(cheat, (idle.get(cheat) ?? 0) + 1);
    },
  };
  try {
    const samples = await (match.game.surroundings
      ? flyTogether(match, recordings, options, participants)
      : flyInTurn(match, recordings, options));
    for (const [cheat, peers] of idle)
      options.onWarning?.(`${cheat} left ${peers} of its flights legal, so they are in clean/`);
    const interrupted = options.signal?.aborted ?? false;
    return { ...recorder.keep(!interrupted), samples, interrupted };
  } finally {
    recorder.close();
  }
}

/** Begins and finishes each peer's recorded flight. */
interface Recordings {
  begin(peer: number): { flight: Flight; recording: FlightRecording };
  finish(recording: FlightRecording): void;
}

/** Gives the number of samples. */
async function flyInTurn(
  match: RaceMatch,
  recordings: Recordings,
  options: GenerateOptions,
): Promise<number> {
  const { signal } = options;
  let samples = 0;
  for (let peer = 0; peer < match.peers && !signal?.aborted; peer++) {
    const { flight, recording } = recordings.begin(peer);
    const ticks = match.lastTickOf(peer);
    let ship = match.game.spawn(peer);
    samples++;
    for (let tick = 1; tick <= ticks && !signal?.aborted; tick++) {
      ship = flight.advance(ship, tick);
      if (++samples % YIELD_SAMPLES > 0) continue;
      options.onProgress?.((peer + tick / ticks) / match.peers);
      await setImmediate();
    }
    recordings.finish(recording);
  }
  return samples;
}

async function flyTogether(
  match: RaceMatch,
  recordings: Recordings,
  options: GenerateOptions,
  { scenario }: Participants,
): Promise<number> {
  const { ticks } = match.rules;
  const world = await WorldStepper.open(match, scenario.physics!.backend, (text) =>
    options.onWarning?.(text),
  );
  try {
    const fleet = match.everyone.map((peer) => recordings.begin(peer));
    let ships = match.everyone.map((peer) => match.game.spawn(peer));
    let tick = 1;
    for (let yieldMs = 0; tick <= ticks && !options.signal?.aborted; tick++) {
      const arounds = await world.meet(tick, ships);
      ships = ships.map((ship, peer) => fleet[peer].flight.advance(ship, tick, arounds[peer]));
      if (performance.now() < yieldMs) continue;
      options.onProgress?.(tick / ticks);
      await setImmediate();
      yieldMs = performance.now() + YIELD_MS;
    }
    for (const { recording } of fleet) recordings.finish(recording);
    return tick * match.peers;
  } finally {
    await world.close();
  }
}

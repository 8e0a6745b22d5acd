// Plays a segment's inputs from its start.
import type { Bytes } from '../../protocol/crypto.js';
import type { Claim } from '../../protocol/game.js';
import type { Other } from './contract.js';
import type { Engine } from './engine.js';
import { Playthrough, type Outset } from './playthrough.js';

/** The first of a state's hash. The rest is on no wire, and goes into a vote's checksum. */
export const CHECKPOINT_BYTES = 2;

export function checkpointGap(tickRate: number): number {
  return Math.ceil(tickRate / 4);
}

/** The ticks of a segment that have a checkpoint, counted from 1. Its last has its end instead. */
export function checkpointTicks(ticks: number, tickRate: number): number[] {
  const gap = checkpointGap(tickRate);
  return Array.from({ length: Math.floor((ticks - 1) / gap) }, (_, i) => (i + 1) * gap);
}

export interface Script extends Outset {
  start: Bytes;
  inputs: readonly Bytes[];
  others: readonly Other[];
}

export type Replayed =
  { end: Bytes; claim: Claim } | { thrown: unknown; tick: number; doubtful?: true };

/** `after` is called after each tick, with how many have been played. */
export function replay(
  engine: Engine,
  script: Script,
  after: (playthrough: Playthrough, played: number) => void,
): Replayed {
  let playthrough: Playthrough | undefined;
  try {
    playthrough = Playthrough.from(engine, script.start, script);
    playthrough.meet(script.others);
    for (const [i, input] of script.inputs.entries()) {
      playthrough.advance(input);
      after(playthrough, i + 1);
    }
    const { state, score, scoreTick } = playthrough;
    return { end: playthrough.save(), claim: { pose: engine.pose(state), score, scoreTick } };
  } catch (thrown) {
    return { thrown, tick: playthrough?.tick ?? script.tick + 1 };
  } finally {
    playthrough?.end();
  }
}

// A replay of release 0.1.0 holds its charter, and the paths of its asteroids follow from nothing else.
import type { Sky } from '../../games/race/physics/sky.js';
import type { Bytes } from '../../protocol/crypto.js';
import { readCharter } from './charter.js';
import { skyOf } from './world.js';

/** What a replay shows of a charter. */
export interface ReplayedMatch {
  id: Bytes;
  peers: number;
  eject: boolean;
  sky?: Sky;
}

/** Throws a ProtocolError. */
export function replayedFormat1(charter: Bytes): ReplayedMatch {
  const match = readCharter(charter, []);
  const { eject, surroundings } = match.rules;
  return { id: match.id, peers: match.members.length, eject, sky: surroundings && skyOf(match) };
}

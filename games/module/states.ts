// How a game's saved states travel: whole, or as snapshots. It is one way for all of a match.
import { HASH_BYTES, purposeTag, type Bytes, type Crypto } from '../../protocol/crypto.js';
import { GAME_LIMITS, type Point } from './contract.js';
import { POSITION_BYTES, writePose } from './encoding.js';

const STATE_TAG = purposeTag('state');

export function hashOfState(crypto: Crypto, saved: Bytes): Bytes {
  return crypto.hash(STATE_TAG, saved);
}

export interface States {
  /** Set if segments hold only a state's hash, and updates only its position. */
  readonly large: boolean;
  /** The most that `save` may give. */
  readonly mostBytes: number;
  inSegment(saved: Bytes): Bytes;
  inUpdate(saved: Bytes, position: Point): Bytes;
  fitsSegment(bytes: Bytes): boolean;
  fitsUpdate(bytes: Bytes): boolean;
  /** The saved state in what a segment or an update holds, if that is all of it. */
  savedIn(bytes: Bytes): Bytes | undefined;
}

const isSmall = ({ length }: Bytes): boolean => length <= GAME_LIMITS.smallState;

export const SMALL_STATES: States = {
  large: false,
  mostBytes: GAME_LIMITS.smallState,
  inSegment: (saved) => saved,
  inUpdate: (saved) => saved,
  fitsSegment: isSmall,
  fitsUpdate: isSmall,
  savedIn: (bytes) => bytes,
};

export function largeStates(crypto: Crypto): States {
  return {
    large: true,
    mostBytes: GAME_LIMITS.state,
    inSegment: (saved) => hashOfState(crypto, saved),
    inUpdate: (_, position) => writePose(position),
    fitsSegment: ({ length }) => length === HASH_BYTES,
    fitsUpdate: ({ length }) => length === POSITION_BYTES,
    savedIn: () => undefined,
  };
}

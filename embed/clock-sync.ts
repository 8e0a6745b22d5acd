// Clocks drift, and stop while a machine sleeps. Half an epoch of that would have a player suspected for
// the rest of the match, so in an open match each follows the admitter's.
import type { Libp2p, PeerId } from '@libp2p/interface';
import type { WallClock } from '../net/libp2p/wall-clock.js';
import { ANSWER_MS, askToJoin } from './join-channel.js';

const EVERY_MS = 4000;
/** An admitter that is further behind has slept itself, and to wait for it would stop the game. */
const MOST_SET_BACK_MS = 2000;

export interface ClockSource {
  node: Libp2p;
  matchId: string;
  admitter: PeerId;
}

/** Returns what stops it. */
export function followClock(clock: WallClock, source: ClockSource): () => Promise<void> {
  const stopped = new AbortController();
  let asking: Promise<void> | undefined;
  const timer = setInterval(() => {
    // One that cannot be asked now is asked the next time.
    asking ??= correct(clock, source, stopped.signal)
      .catch(() => undefined)
      .finally(() => (asking = undefined));
  }, EVERY_MS);
  return async () => {
    clearInterval(timer);
    stopped.abort();
    await asking;
  };
}

async function correct(
  clock: WallClock,
  { node, matchId, admitter }: ClockSource,
  stopped: AbortSignal,
): Promise<void> {
  if (node.getConnections(admitter).length === 0) return;
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(ANSWER_MS)]);
  const asked = { peer: admitter, matchId, clockOnly: true };
  const { welcome, writtenMs, tripMs } = await askToJoin(node, asked, { signal });
  const aheadMs = welcome.nowMs - (clock.nowMs() - (performance.now() - writtenMs));
  // Only what no uneven delay could explain is corrected.
  const errorMs = Math.sign(aheadMs) * Math.max(0, Math.abs(aheadMs) - tripMs / 2);
  if (!welcome.refusal && errorMs >= -MOST_SET_BACK_MS && errorMs < Infinity) clock.shift(errorMs);
}

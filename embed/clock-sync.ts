// Clocks drift, and stop while a machine sleeps. Half an epoch of that would have a player suspected for
// the rest of the match, so in an open match each follows the admitter's, and it follows theirs after a sleep.
import type { Libp2p, PeerId } from '@libp2p/interface';
import type { WallClock } from '../net/libp2p/wall-clock.js';
import { ANSWER_MS, askToJoin } from './join-channel.js';

const EVERY_MS = 4000;
/** Waiting for a clock far behind would stop the game, and catching up with one far ahead would hang it. */
const MOST_STEP_MS = 2000;
/** The admitter asks another player only if it has lost this much. */
const SLEEP_MS = 250;

export interface ClockSource {
  node: Libp2p;
  matchId: string;
  admitter: PeerId;
  playing(): PeerId[];
}

/** Returns what stops it. */
export function followClock(clock: WallClock, source: ClockSource): () => Promise<void> {
  const { node, admitter } = source;
  const isAdmitter = node.peerId.equals(admitter);
  const stopped = new AbortController();
  // The time of day goes on in sleep. It can also be set, so it only bounds a correction.
  let startedAt = Date.now() - clock.nowMs();

  async function correct(): Promise<void> {
    const seemsStartedAt = Date.now() - clock.nowMs();
    const lostMs = Math.max(0, seemsStartedAt - startedAt);
    if (isAdmitter && lostMs < SLEEP_MS) return;
    const keepers = isAdmitter ? source.playing() : [admitter];
    const peer = keepers.find((id) => node.getConnections(id).length > 0);
    if (!peer) return;
    const errorMs = await aheadOf(clock, peer, source, stopped.signal);
    const [least, most] = isAdmitter ? [0, lostMs] : [-MOST_STEP_MS, lostMs + MOST_STEP_MS];
    const shiftMs = errorMs >= least ? Math.min(errorMs, most) : 0;
    clock.shift(shiftMs);
    startedAt = seemsStartedAt - shiftMs;
  }

  let asking: Promise<void> | undefined;
  const timer = setInterval(() => {
    // One that cannot be asked now is asked the next time.
    asking ??= correct()
      .catch(() => undefined)
      .finally(() => (asking = undefined));
  }, EVERY_MS);
  return async () => {
    clearInterval(timer);
    stopped.abort();
    await asking;
  };
}

/** How far that peer's clock is ahead, less what an uneven delay could explain. */
async function aheadOf(
  clock: WallClock,
  peer: PeerId,
  { node, matchId }: ClockSource,
  stopped: AbortSignal,
): Promise<number> {
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(ANSWER_MS)]);
  const asked = { peer, matchId, clockOnly: true };
  const { welcome, writtenMs, tripMs } = await askToJoin(node, asked, { signal });
  if (welcome.refusal) throw new Error(welcome.refusal);
  const aheadMs = welcome.nowMs - (clock.nowMs() - (performance.now() - writtenMs));
  return Math.sign(aheadMs) * Math.max(0, Math.abs(aheadMs) - tripMs / 2);
}

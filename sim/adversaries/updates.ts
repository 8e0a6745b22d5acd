import { isRace } from '../../games/open.js';
import type { Effect } from '../../peer/machine.js';
import { encodePacket } from '../../protocol/codec.js';
import type { Bytes } from '../../protocol/crypto.js';
import { openPacket } from '../../protocol/packet.js';
import { sealUpdate, type Update } from '../../protocol/update.js';
import { isOn, type AdversaryContext, type CheatTiming } from './context.js';
import { alongX } from './displace.js';
import type { Interceptor } from './intercept.js';

/** The update in an outgoing packet, if it holds one. */
export function updateIn({ match }: AdversaryContext, effect: Effect): Update | undefined {
  const packet = effect.type === 'send' ? openPacket(match, effect.bytes) : undefined;
  return packet?.type === 'update' ? packet.update : undefined;
}

/** The same update, but `metres` away, and signed with this peer's key whoever it names. */
export function displaced(
  adversary: AdversaryContext,
  update: Update,
  metres: number,
  mover = update.mover,
): Bytes {
  // Only a module knows what its bytes mean, so there one bit is changed.
  const state = isRace(adversary.match)
    ? alongX(update.state, metres)
    : update.state.map((byte, i) => (i === 0 ? byte ^ 1 : byte));
  const moved = { mover, tick: update.tick, state };
  return encodePacket({ update: sealUpdate(adversary.match, adversary.identity.signer, moved) });
}

/** Shows the others a ship that is not where its segments will say it was. */
export function falseUpdates(
  cheater: CheatTiming & { distance: number },
  adversary: AdversaryContext,
): Interceptor {
  const { schedule } = adversary.match;
  let last: { tick: number; bytes: Bytes } | undefined;
  return {
    rewrite(effect) {
      const update = updateIn(adversary, effect);
      if (effect.type !== 'send' || !update || !isOn(cheater, adversary, update.tick))
        return [effect];
      const { tick } = update;
      if (!last || schedule.epochOf(last.tick) !== schedule.epochOf(tick))
        adversary.record({ kind: 'cheat', what: cheater.cheat, atMs: schedule.tickMs(tick) });
      if (last?.tick !== tick)
        last = { tick, bytes: displaced(adversary, update, cheater.distance) };
      return [{ ...effect, bytes: last.bytes }];
    },
  };
}

/** Rings the timer of each update `lead` seconds early, so the peer flies ahead and sends what it will do. */
export function headStart(
  cheater: CheatTiming & { lead: number },
  adversary: AdversaryContext,
): Interceptor {
  const { schedule, rules } = adversary.match;
  let recordedEpoch = -1;
  return {
    rewrite(effect, nowMs) {
      if (effect.type === 'timer' && effect.alarm === 'update') {
        const atMs = Math.max(nowMs, 1000 * cheater.start, effect.atMs - 1000 * cheater.lead);
        const tick = Math.round((atMs * rules.tickRate) / 1000);
        return [
          atMs < effect.atMs && isOn(cheater, adversary, tick) ? { ...effect, atMs } : effect,
        ];
      }
      const { tick = 0 } = updateIn(adversary, effect) ?? {};
      // A real timer can ring a moment early, too.
      if (schedule.tickMs(tick) - nowMs > 1 && schedule.epochOf(tick) > recordedEpoch) {
        recordedEpoch = schedule.epochOf(tick);
        adversary.record({ kind: 'mischief', what: cheater.cheat, atMs: nowMs });
      }
      return [effect];
    },
  };
}

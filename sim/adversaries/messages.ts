// The cheats that leave the flight alone, and tamper with what is sent.
import type { Effect } from '../../peer/machine.js';
import { words } from '../../protocol/crypto.js';
import { type Envelope } from '../../protocol/envelope.js';
import type { Update } from '../../protocol/update.js';
import { envelopeIn, later, type Interceptor } from './intercept.js';
import { displaced, updateIn } from './updates.js';

import { TARGETS, type Tamperer } from './tamperer.js';

const FLOOD_BURSTS = 10;

/** The true segment for its public referees and any keepers, and another for everyone else. */
export function equivocate(tamperer: Tamperer): Interceptor {
  let forkedEpoch = -1;
  return tamperer.onCue((envelope, effect) => {
    const audience = tamperer.audienceOf(effect);
    const seats = [...(tamperer.keepers ?? []), ...tamperer.adversary.committee(envelope.epoch)];
    const deceived = audience.filter((peer) => !seats.includes(peer));
    if (deceived.length > 0) forkedEpoch = envelope.epoch;
    if (tamperer.isLastPacket(effect)) {
      // If the seats are the whole audience, one of them must get the other segment.
      if (forkedEpoch !== envelope.epoch) deceived.push(...audience.slice(0, 1));
      tamperer.record('cheat', envelope);
    }
    const other = tamperer.forged(envelope);
    return audience.map((to) => ({
      type: 'send',
      to,
      bytes: deceived.includes(to) ? other : effect.bytes,
    }));
  }, true);
}

export function undo(tamperer: Tamperer): Interceptor {
  let previous: Envelope | undefined;
  const undoing = tamperer.onCue((envelope, effect) => {
    if (!previous) return [effect];
    tamperer.record('cheat', envelope);
    return [effect, { ...effect, bytes: tamperer.forged(previous) }];
  });
  return {
    rewrite: (effect, nowMs, cause) => {
      const effects = undoing.rewrite(effect, nowMs, cause);
      const own = effect.type === 'publish' ? tamperer.ownIn(effect) : undefined;
      if (own && effect.type === 'publish' && tamperer.isLastPacket(effect)) previous = own;
      return effects;
    },
  };
}

export function suppress(
  tamperer: Tamperer,
  { start, every, duration }: { start: number; every: number | 'once'; duration: number },
): Interceptor {
  return tamperer.whileOn((effect, nowMs) => {
    const intoCycle = (nowMs / 1000 - start) % (every === 'once' ? Infinity : every);
    return intoCycle < duration ? [] : [effect];
  });
}

export function blind(tamperer: Tamperer, { victims }: { victims: number }): Interceptor {
  const { members } = tamperer;
  const blinded = new Set(members.slice(0, Math.ceil(victims * members.length)));
  return tamperer.whileOn((effect) =>
    tamperer
      .audienceOf(effect)
      .filter((to) => !blinded.has(to))
      .map((to) => ({ type: 'send', to, bytes: effect.bytes })),
  );
}

/** With each envelope, a segment in another's name, and an update if the match has them. */
export function spoof(tamperer: Tamperer): Interceptor {
  let update: Update | undefined;
  const spoofing = tamperer.onCue((envelope, effect) => {
    const [victim] = tamperer.others;
    return [
      effect,
      ...tamperer.sendMischief(envelope, tamperer.forged(envelope, victim)),
      ...(update ? tamperer.toTargets(displaced(tamperer.adversary, update, 1, victim)) : []),
    ];
  });
  return {
    rewrite: (effect, nowMs, cause) => {
      update = updateIn(tamperer.adversary, effect) ?? update;
      return spoofing.rewrite(effect, nowMs, cause);
    },
  };
}

export function replay(tamperer: Tamperer): Interceptor {
  let [older, newer]: (Envelope | undefined)[] = [];
  return {
    onEvent: (event) => {
      const received = envelopeIn(tamperer.adversary, event);
      if (received && received.author !== tamperer.self && received.epoch > (newer?.epoch ?? -1))
        [older, newer] = [newer, received];
    },
    ...tamperer.onCue((envelope, effect) => [
      effect,
      ...(older ? tamperer.sendMischief(envelope, older.packet) : []),
    ]),
  };
}

/** In turn: junk as gossip, junk sent directly, and its own envelope over again. */
export function flood(
  tamperer: Tamperer,
  rate: number,
  envelope: Envelope,
  nowMs: number,
): Effect[] {
  const { epochMs } = tamperer.adversary.match.schedule;
  const [repeat, targets] = [envelope.packet, tamperer.others.slice(0, TARGETS)];
  const packet = (i: number): Effect => {
    const junk = words(...Array.from({ length: 16 }, () => tamperer.adversary.random() * 2 ** 32));
    const to = targets[Math.floor(i / 3) % targets.length];
    return i % 3 === 0
      ? { type: 'publish', bytes: junk }
      : { type: 'send', to, bytes: i % 3 === 1 ? junk : repeat };
  };
  tamperer.record('mischief', envelope);
  const burst = (): Effect[] =>
    Array.from({ length: Math.ceil((rate * epochMs) / 1000 / FLOOD_BURSTS) }, (_, i) => packet(i));
  return Array.from({ length: FLOOD_BURSTS }, (_, i) =>
    later(nowMs + (i * epochMs) / FLOOD_BURSTS, burst),
  );
}

// A strategy from the user's own code: it decides where each message goes, and when.
import { z } from 'zod';
import { parseUserValue } from '../../games/user-value.js';
import { InputError, quoted } from '../../io/input-error.js';
import { keys } from '../../io/values.js';
import type { Effect, Machine } from '../../peer/machine.js';
import type { Match } from '../../protocol/match.js';
import { openPacket, type Packet } from '../../protocol/packet.js';
import { misclocked } from '../play/clock.js';
import type { AdversaryContext } from './context.js';
import { intercept, isOutgoing, later, type Outgoing } from './intercept.js';

/** In seconds. A run on the virtual network lasts until its last message is delivered. */
const LONGEST_DELAY = 3600;

/** Called for each message that the peer is about to send, once for each receiver. Nothing leaves it as it is. */
export type Strategy = (message: {
  /** The sender's place in `result.peers`. */
  peer: number;
  kind: Packet['type'];
  /** A place in `result.peers`; or `everyone`, for gossip; or a baseline's `server`. */
  to: number | 'everyone' | 'server';
  /** Whether the receiver is a cheater or a corrupt referee. */
  colluder: boolean;
  /** Whose signed words it holds, and for which epoch. If nobody's, the sender, and the epoch of `time`. */
  author: number;
  epoch: number;
  /** When an honest peer would send it, in seconds. */
  time: number;
  /** In [0, 1), from the scenario's seed. */
  random: () => number;
}) => 'drop' | Change | undefined;

interface Change {
  /** In seconds. Less than 0 hastens the message, but never to before it was written. */
  delay?: number;
  /** Who gets it instead. */
  to?: number[];
}

/** The keys of a cheater's entry, with the function that `strategy` names. */
export interface Strategist {
  strategy?: string;
  strategy_lead?: number;
  strategyCode?: Strategy;
}

/** `machine`, with the entry's strategy around it. The same machine, if it has none. */
export function strategicMachine(
  machine: Machine,
  { strategy: name, strategy_lead: lead = 0, strategyCode: code }: Strategist,
  adversary: AdversaryContext,
): Machine {
  if (!code) return machine;
  const { match, identity, colluders } = adversary;
  const peer = identity.index;
  const shape = changeShape(match.peers);
  let recordedEpoch = -1;

  function decide(message: Parameters<Strategy>[0]): Change {
    const answer = code!(message);
    if (answer === undefined || answer === 'drop') return answer ? { to: [] } : {};
    const source = `the strategy ${quoted(name)}, at ${message.time.toFixed(3)} s`;
    if (answer instanceof Promise) throw new InputError({ source }, 'a strategy cannot be async');
    if (typeof answer === 'object' && answer !== null && !Array.isArray(answer))
      return parseUserValue(shape, answer, source);
    throw new InputError(
      { source },
      `it returned ${quoted(answer)}; return nothing, "drop", or an object with "delay" or "to"`,
    );
  }

  function record(atMs: number): void {
    const epoch = Math.floor(atMs / match.schedule.epochMs);
    if (epoch > recordedEpoch) adversary.record({ kind: 'mischief', what: `custom:${name}`, atMs });
    recordedEpoch = epoch;
  }

  function route(effect: Outgoing, packet: Packet, dueMs: number, nowMs: number): Effect[] {
    const { bytes } = effect;
    const unsigned = { author: peer, epoch: Math.floor(dueMs / match.schedule.epochMs) };
    const about = { peer, kind: packet.type, ...(slotIn(match, packet) ?? unsigned) };
    const receivers = effect.type === 'send' ? [effect.to] : (effect.to ?? [undefined]);
    return receivers.flatMap((receiver) => {
      const { delay = 0, to } = decide({
        ...about,
        to: receiver === undefined ? 'everyone' : receiver < match.peers ? receiver : 'server',
        colluder: receiver !== undefined && colluders.has(receiver),
        time: dueMs / 1000,
        random: () => adversary.random(),
      });
      const atMs = Math.max(nowMs, dueMs + 1000 * delay);
      const meant = receiver === undefined ? undefined : [receiver];
      const audience = to ? [...new Set(to)].filter((other) => other !== peer) : meant;
      if (atMs !== dueMs || audience?.join() !== meant?.join()) record(nowMs);
      const sent: Effect = { type: 'publish', bytes, to: audience };
      return atMs > nowMs ? later(atMs, () => [sent]) : sent;
    });
  }

  // A message can be hastened only if it is written early, so the peer within runs ahead of the clock.
  const always = { startMs: 0, endMs: Infinity };
  return intercept(lead > 0 ? misclocked(machine, always, 1000 * lead, 1) : machine, {
    rewrite(effect, nowMs, cause) {
      const packet = isOutgoing(effect) && openPacket(match, effect.bytes);
      if (!packet) return [effect];
      const scheduledMs = cause.type === 'timer' ? scheduledFor(match, peer, packet) : undefined;
      return route(effect, packet, Math.max(nowMs, scheduledMs ?? 0), nowMs);
    },
  });
}

function changeShape(peers: number): z.ZodType<Change> {
  const seconds = `this takes seconds, from -${LONGEST_DELAY} to ${LONGEST_DELAY}`;
  const places = `this takes a list of peers, each a whole number from 0 to ${peers - 1}`;
  const place = z
    .int(places)
    .min(0, places)
    .max(peers - 1, places);
  return keys({
    delay: z.number(seconds).min(-LONGEST_DELAY, seconds).max(LONGEST_DELAY, seconds).optional(),
    to: z.array(place, places).optional(),
  });
}

/** The author and epoch of the one signed thing that a packet holds, or of the first of a page. */
function slotIn(match: Match, packet: Packet): { author: number; epoch: number } | undefined {
  if (packet.type === 'update')
    return { author: packet.update.mover, epoch: match.schedule.epochOf(packet.update.tick) };
  const signed =
    ('envelope' in packet && packet.envelope) ||
    ('header' in packet && packet.header) ||
    (packet.type === 'page' && packet.envelopes[0]);
  return signed ? { author: signed.author, epoch: signed.epoch } : undefined;
}

/** When the schedule has a peer send its own update or header. Anything else is due as it is written. */
function scheduledFor(match: Match, peer: number, packet: Packet): number | undefined {
  const slot = slotIn(match, packet);
  if (slot?.author !== peer) return undefined;
  const { schedule } = match;
  return packet.type === 'update'
    ? schedule.tickMs(packet.update.tick)
    : schedule.endMs(slot.epoch);
}

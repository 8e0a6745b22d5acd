import type { Effect, Event, Machine } from '../../peer/machine.js';
import type { Envelope } from '../../protocol/envelope.js';
import { openPacket, type Packet } from '../../protocol/packet.js';
import type { AdversaryContext } from './context.js';

export type Outgoing = Extract<Effect, { type: 'publish' | 'send' }>;

export interface Interceptor {
  /** Sees each event before the machine does, and may act on it. */
  onEvent?(event: Event, nowMs: number): Effect[] | void;
  /** What to do in place of one of the machine's effects. */
  rewrite(effect: Effect, nowMs: number, cause: Event): Effect[];
}

/** An alarm of the wrapper's own, which the machine within never sees. */
class Postponed {
  constructor(readonly effects: () => Effect[]) {}
}

export function later(atMs: number, effects: () => Effect[]): Effect {
  return { type: 'timer', atMs, alarm: new Postponed(effects) };
}

/** Sits between an honest machine and its driver. */
export function intercept(machine: Machine, interceptor: Interceptor): Machine {
  return {
    handle(event, nowMs) {
      if (event.type === 'timer' && event.alarm instanceof Postponed) return event.alarm.effects();
      const effects = interceptor.onEvent?.(event, nowMs) ?? [];
      for (const effect of machine.handle(event, nowMs))
        for (const instead of interceptor.rewrite(effect, nowMs, event)) effects.push(instead);
      return effects;
    },
  };
}

export function isOutgoing(effect: Effect): effect is Outgoing {
  return effect.type === 'publish' || effect.type === 'send';
}

/** The packet that an effect sends, or relays in answer to `cause`. */
export function packetIn(
  { match }: AdversaryContext,
  effect: Effect,
  cause: Event,
): Packet | undefined {
  if (isOutgoing(effect)) return openPacket(match, effect.bytes);
  const relayed = effect.type === 'relay' && cause.type === 'packet';
  return relayed ? openPacket(match, cause.bytes) : undefined;
}

/** The envelope in an outgoing or incoming packet, if it holds one. */
export function envelopeIn(
  { match }: AdversaryContext,
  carrier: Effect | Event,
): Envelope | undefined {
  if (carrier.type !== 'publish' && carrier.type !== 'send' && carrier.type !== 'packet')
    return undefined;
  const packet = openPacket(match, carrier.bytes);
  return packet?.type === 'envelope' ? packet.envelope : undefined;
}

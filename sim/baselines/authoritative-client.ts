import { GRACE } from '../../peer/inbox.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { LINGER_ROUNDS, type PeerParts } from '../../peer/peer.js';
import { encodePacket, tryDecode } from '../../protocol/codec.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Inputs, Packet } from '../../protocol/generated/wire.js';
import { decodeSighting, encodeSighting, type Sighting } from '../../protocol/update.js';

/** In one packet. The rest wait until these are confirmed. */
const MAX_CONTROLS = 8192;

/**
 * Sends its controls, again and again until the server has confirmed them. Its pilot steers by a
 * prediction, which the same physics makes exact, so it flies the race that a peer would.
 */
export class AuthoritativeClient implements Machine {
  private readonly outbox = new Outbox();
  private readonly unconfirmed: Inputs;
  private predicted: Sighting;
  private dueTick = 0;
  private ejected: boolean;

  constructor(private readonly parts: Omit<PeerParts, 'author'>) {
    const { match, identity, stored } = parts;
    const inputs = stored?.get('inputs');
    const mover = identity.index;
    this.unconfirmed = inputs ? Inputs.decode(inputs) : { firstTick: 1, controls: [] };
    this.predicted = decodeSighting(match, stored?.get('predicted') ?? NO_BYTES) ?? {
      mover,
      tick: 0,
      ship: match.spawn(mover),
    };
    this.ejected = stored?.has('ejected') ?? false;
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.receive(event);
    else if (this.ejected) this.outbox.push({ type: 'done' });
    else {
      if (event.type === 'timer') this.send(nowMs);
      this.wait(nowMs);
    }
    return this.outbox.take();
  }

  private send(nowMs: number): void {
    const { match, flight } = this.parts;
    const { outbox, unconfirmed } = this;
    const { tickRate, ticks } = match.rules;
    const last = Math.min(ticks, Math.max(this.dueTick, Math.floor((nowMs * tickRate) / 1000)));
    for (let tick = this.predicted.tick + 1; tick <= last; tick++) {
      this.predicted = { ...this.predicted, tick, ship: flight.advance(this.predicted.ship, tick) };
      unconfirmed.controls.push(this.predicted.ship.controls);
    }
    if (unconfirmed.controls.length === 0) return;
    outbox.push({ type: 'store', key: 'predicted', bytes: encodeSighting(this.predicted) });
    outbox.push({ type: 'store', key: 'inputs', bytes: Inputs.encode(unconfirmed) });
    const inputs = { ...unconfirmed, controls: unconfirmed.controls.slice(0, MAX_CONTROLS) };
    outbox.push({ type: 'send', to: match.peers, bytes: encodePacket({ inputs }) });
  }

  /** It speaks whenever a peer would: at each update, and as each epoch ends. */
  private wait(nowMs: number): void {
    const { match, cadence } = this.parts;
    const { schedule, rules } = match;
    const { tick } = this.predicted;
    if (tick < rules.ticks) {
      const epochEnd = schedule.firstTick(schedule.epochOf(tick + 1) + 1) - 1;
      this.dueTick = Math.min(rules.ticks, epochEnd, cadence?.after(tick) ?? Infinity);
      return this.outbox.push({
        type: 'timer',
        atMs: schedule.tickMs(this.dueTick),
        alarm: 'send',
      });
    }
    const roundMs = GRACE * schedule.epochMs;
    const lingers =
      this.unconfirmed.controls.length > 0 &&
      nowMs < schedule.endMs(schedule.lastEpoch + 1) + LINGER_ROUNDS * roundMs;
    this.outbox.push(
      lingers ? { type: 'timer', atMs: nowMs + roundMs, alarm: 'send' } : { type: 'done' },
    );
  }

  private receive({ from, bytes }: Extract<Event, { type: 'packet' }>): void {
    const { match, identity } = this.parts;
    const { outbox, unconfirmed } = this;
    const { state, notice } = tryDecode(Packet, bytes) ?? {};
    const sighting = state && decodeSighting(match, state);
    if (sighting) outbox.note({ what: 'sees', mover: sighting.mover, tick: sighting.tick });
    if (sighting?.mover === identity.index) {
      const confirmed = unconfirmed.controls.splice(0, sighting.tick + 1 - unconfirmed.firstTick);
      unconfirmed.firstTick += confirmed.length;
    }
    if (!notice) return;
    for (const peer of notice.convicted) outbox.note({ what: 'convicted', peer });
    this.ejected ||= match.rules.eject && notice.convicted.includes(identity.index);
    if (this.ejected) outbox.push({ type: 'store', key: 'ejected', bytes: NO_BYTES });
    // Sent back, it is the acknowledgement.
    outbox.push({ type: 'send', to: from, bytes });
  }
}

import type { Flight } from '../../games/race/physics/flight.js';
import type { RaceMatch } from '../../games/race/race.js';
import {
  decodeShipUpdate,
  encodeShipUpdate,
  type ShipUpdate,
} from '../../games/race/ship-update.js';
import { GRACE } from '../../protocol/schedule.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { LINGER_ROUNDS, type PeerParts } from '../../peer/peer.js';
import type { Cadence } from '../../protocol/cadence.js';
import { tryDecode } from '../../protocol/codec.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Packet } from '../../protocol/generated/wire.js';
import { Authoritative, PackedInputs } from './generated/messages.js';
import { packInputs, unpackInputs, type Inputs } from './inputs.js';
import type { Predictor } from './predictor.js';

/** The most controls in one packet. The rest wait until these are confirmed. */
const MAX_CONTROLS = 8192;

/** The tick after `tick` at which a client next sends. It sends whenever a peer would: at each update, and as each epoch ends. */
export function sendingTick(match: RaceMatch, cadence: Cadence | undefined, tick: number): number {
  const { schedule, rules } = match;
  const epochEnd = schedule.firstTick(schedule.epochOf(tick + 1) + 1) - 1;
  return Math.min(rules.ticks, epochEnd, cadence?.after(tick) ?? Infinity);
}

/**
 * Sends its controls, again and again until the server has confirmed them. Its pilot steers by a
 * prediction. In empty space the same physics makes that exact; elsewhere it has a `predictor`.
 */
export class AuthoritativeClient implements Machine {
  private readonly outbox = new Outbox();
  private readonly unconfirmed: Inputs;
  private predicted: ShipUpdate;
  private dueTick = 0;
  private ejected: boolean;

  constructor(
    private readonly parts: Pick<PeerParts, 'identity' | 'cadence' | 'stored'> & {
      match: RaceMatch;
      flight: Flight;
    },
    private readonly predictor?: Predictor,
  ) {
    const { match, identity, stored } = parts;
    const inputs = stored?.get('inputs');
    const mover = identity.index;
    this.unconfirmed = inputs
      ? unpackInputs(PackedInputs.decode(inputs))!
      : { firstTick: 1, controls: [] };
    this.predicted = decodeShipUpdate(match, stored?.get('predicted') ?? NO_BYTES) ?? {
      mover,
      tick: 0,
      ship: match.game.spawn(mover),
    };
    this.ejected = stored?.has('ejected') ?? false;
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.receive(event);
    else if (this.ejected) this.outbox.push({ type: 'done' });
    else if (event.type === 'timer' && event.alarm === 'repeat') this.transmit();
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
      const from = this.predicted.ship;
      const ship = flight.advance(from, tick, this.predictor?.around(from, tick));
      this.predicted = { ...this.predicted, tick, ship };
      unconfirmed.controls.push(this.predicted.ship.controls);
    }
    if (unconfirmed.controls.length === 0) return;
    outbox.push({ type: 'store', key: 'predicted', bytes: encodeShipUpdate(this.predicted) });
    outbox.push({
      type: 'store',
      key: 'inputs',
      bytes: PackedInputs.encode(packInputs(unconfirmed)),
    });
    this.transmit();
  }

  private transmit(): void {
    const { unconfirmed } = this;
    if (unconfirmed.controls.length === 0) return;
    const inputs = packInputs({
      ...unconfirmed,
      controls: unconfirmed.controls.slice(0, MAX_CONTROLS),
    });
    this.outbox.push({
      type: 'send',
      to: this.parts.match.peers,
      bytes: new Uint8Array(Authoritative.encode({ inputs })),
    });
  }

  private wait(nowMs: number): void {
    const { match, cadence } = this.parts;
    const { schedule, rules } = match;
    const { tick } = this.predicted;
    const roundMs = GRACE * schedule.epochMs;
    const flying = tick < rules.ticks;
    if (flying) this.dueTick = sendingTick(match, cadence, tick);
    const atMs = flying ? schedule.tickMs(this.dueTick) : nowMs + roundMs;
    // Among surroundings the server waits only a round, so a lost packet needs a second chance in it.
    if (this.predictor && atMs > nowMs + roundMs / 2)
      this.outbox.push({ type: 'timer', atMs: nowMs + roundMs / 2, alarm: 'repeat' });
    const lingers =
      this.unconfirmed.controls.length > 0 &&
      nowMs < schedule.endMs(schedule.lastEpoch + 1) + LINGER_ROUNDS * roundMs;
    this.outbox.push(flying || lingers ? { type: 'timer', atMs, alarm: 'send' } : { type: 'done' });
  }

  private receive({ from, bytes }: Extract<Event, { type: 'packet' }>): void {
    const { match, identity } = this.parts;
    const { outbox } = this;
    const { state, targetsReached = 0 } = tryDecode(Authoritative, bytes) ?? {};
    const notice = state ? undefined : tryDecode(Packet, bytes)?.notice;
    const sighting = state && decodeShipUpdate(match, state);
    if (sighting) outbox.note({ what: 'sees', mover: sighting.mover, tick: sighting.tick });
    if (sighting?.mover === identity.index) this.confirm(sighting, targetsReached);
    if (!notice) return;
    for (const peer of notice.convicted) outbox.note({ what: 'convicted', peer });
    this.ejected ||= match.rules.eject && notice.convicted.includes(identity.index);
    if (this.ejected) outbox.push({ type: 'store', key: 'ejected', bytes: NO_BYTES });
    // Echoing the notice acknowledges it.
    outbox.push({ type: 'send', to: from, bytes });
  }

  private confirm(state: ShipUpdate, targetsReached: number): void {
    const { unconfirmed } = this;
    if (state.tick < unconfirmed.firstTick) return;
    unconfirmed.controls.splice(0, state.tick + 1 - unconfirmed.firstTick);
    // If the server flew on without this client, its state is ahead of the prediction.
    this.predicted =
      this.predictor?.correct(state, targetsReached, unconfirmed.controls) ?? this.predicted;
    unconfirmed.firstTick = this.predicted.tick + 1 - unconfirmed.controls.length;
  }
}

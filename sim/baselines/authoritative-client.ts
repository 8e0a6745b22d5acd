import { GRACE } from '../../protocol/schedule.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { LINGER_ROUNDS, type PeerParts } from '../../peer/peer.js';
import type { Cadence } from '../../protocol/cadence.js';
import { tryDecode } from '../../protocol/codec.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Packet } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import { decodeUpdate } from '../../protocol/update.js';
import { restoreMoment, storeMoment } from './authority.js';
import { Authoritative, PackedInputs } from './generated/messages.js';
import {
  MAX_INPUTS,
  type Inputs,
  type Moment,
  type Predicting,
  type Prediction,
  type Shown,
  type Simulation,
} from './simulation.js';

/** The tick after `tick` at which a client next sends. It sends whenever a peer would: at each update, and as each epoch ends. */
export function sendingTick(match: Match, cadence: Cadence | undefined, tick: number): number {
  const { schedule, rules } = match;
  const epochEnd = schedule.firstTick(schedule.epochOf(tick + 1) + 1) - 1;
  return Math.min(rules.ticks, epochEnd, cadence?.after(tick) ?? Infinity);
}

/** Sends its inputs, again and again until the server has confirmed them. Its player steers by a prediction. */
export class AuthoritativeClient<State, Input> implements Machine {
  private readonly outbox = new Outbox();
  private readonly simulation: Simulation<State, Input>;
  private readonly prediction: Prediction<State, Input>;
  private readonly unconfirmed: Inputs<Input>;
  private predicted: Moment<State>;
  private dueTick = 0;
  private ejected: boolean;
  private leaving = false;

  constructor(
    private readonly parts: Pick<PeerParts, 'match' | 'identity' | 'cadence' | 'stored'>,
    { simulation, prediction }: Predicting<State, Input>,
  ) {
    [this.simulation, this.prediction] = [simulation, prediction];
    const { match, identity, stored } = parts;
    const packed = stored?.has('inputs') ? PackedInputs.decode(stored.get('inputs')!) : undefined;
    this.unconfirmed = packed
      ? { firstTick: packed.firstTick, inputs: simulation.unpack(packed.controls, Infinity)! }
      : { firstTick: match.startTickOf(identity.index) + 1, inputs: [] };
    this.predicted = restoreMoment(simulation, match, identity.index, stored?.get('predicted'));
    this.ejected = stored?.has('ejected') ?? false;
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.receive(event);
    else if (this.ejected) this.outbox.push({ type: 'done' });
    else if (event.type === 'leave') {
      this.leaving = true;
      this.transmit();
    } else if (event.type === 'timer' && event.alarm === 'repeat') this.transmit();
    else {
      const { match, identity } = this.parts;
      if (event.type === 'timer') this.send(nowMs);
      // A newcomer asks to be served from now on.
      else if (identity.index >= match.founders) this.transmit(true);
      this.wait(nowMs);
    }
    return this.outbox.take();
  }

  private send(nowMs: number): void {
    if (this.leaving) return this.transmit();
    const { outbox, unconfirmed, simulation } = this;
    const { tickRate, ticks } = this.parts.match.rules;
    const last = Math.min(ticks, Math.max(this.dueTick, Math.floor((nowMs * tickRate) / 1000)));
    for (let tick = this.predicted.tick + 1; tick <= last; tick++) {
      const { state, input } = this.prediction.advance(this.predicted);
      this.predicted = { ...this.predicted, tick, state };
      unconfirmed.inputs.push(input);
    }
    if (unconfirmed.inputs.length === 0) return;
    outbox.push({
      type: 'store',
      key: 'predicted',
      bytes: storeMoment(simulation, this.predicted),
    });
    outbox.push({ type: 'store', key: 'inputs', bytes: PackedInputs.encode(this.packed()) });
    this.transmit();
  }

  private packed(most?: number): PackedInputs {
    const { firstTick, inputs } = this.unconfirmed;
    return { firstTick, controls: this.simulation.pack(inputs.slice(0, most)) };
  }

  /** A leaver repeats its farewell until it goes offline. */
  private transmit(evenIfEmpty = this.leaving): void {
    if (this.unconfirmed.inputs.length === 0 && !evenIfEmpty) return;
    const inputs = this.packed(MAX_INPUTS);
    this.outbox.push({
      type: 'send',
      to: this.parts.match.peers,
      bytes: new Uint8Array(Authoritative.encode({ inputs, leaving: this.leaving || undefined })),
    });
  }

  private wait(nowMs: number): void {
    const { match, cadence } = this.parts;
    const { schedule, rules } = match;
    const { tick } = this.predicted;
    const roundMs = GRACE * schedule.epochMs;
    const flying = tick < rules.ticks && !this.leaving;
    if (flying) this.dueTick = sendingTick(match, cadence, tick);
    const atMs = flying ? schedule.tickMs(this.dueTick) : nowMs + roundMs;
    if (this.prediction.hurried && atMs > nowMs + roundMs / 2)
      this.outbox.push({ type: 'timer', atMs: nowMs + roundMs / 2, alarm: 'repeat' });
    const lingers =
      (this.unconfirmed.inputs.length > 0 || this.leaving) &&
      nowMs < schedule.endMs(schedule.lastEpoch + 1) + LINGER_ROUNDS * roundMs;
    this.outbox.push(flying || lingers ? { type: 'timer', atMs, alarm: 'send' } : { type: 'done' });
  }

  private receive({ from, bytes }: Extract<Event, { type: 'packet' }>): void {
    const { match, identity } = this.parts;
    const { outbox } = this;
    const { state, targetsReached = 0, whole } = tryDecode(Authoritative, bytes) ?? {};
    const notice = state ? undefined : tryDecode(Packet, bytes)?.notice;
    const sighting = state && decodeUpdate(match, state);
    if (sighting) outbox.note({ what: 'sees', mover: sighting.mover, tick: sighting.tick });
    if (sighting?.mover === identity.index) this.confirm({ targetsReached, whole, ...sighting });
    if (!notice) return;
    for (const peer of notice.convicted) outbox.note({ what: 'convicted', peer });
    this.ejected ||= match.rules.eject && notice.convicted.includes(identity.index);
    if (this.ejected) outbox.push({ type: 'store', key: 'ejected', bytes: NO_BYTES });
    // Echoing the notice acknowledges it.
    outbox.push({ type: 'send', to: from, bytes });
  }

  private confirm(shown: Shown): void {
    const { unconfirmed } = this;
    if (shown.tick < unconfirmed.firstTick) return;
    unconfirmed.inputs.splice(0, shown.tick + 1 - unconfirmed.firstTick);
    // If the server played on without this client, its state is ahead of the prediction.
    this.predicted = this.prediction.correct?.(shown, unconfirmed.inputs) ?? this.predicted;
    unconfirmed.firstTick = this.predicted.tick + 1 - unconfirmed.inputs.length;
  }
}

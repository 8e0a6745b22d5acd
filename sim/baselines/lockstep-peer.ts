import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { LINGER_ROUNDS, type PeerParts } from '../../peer/peer.js';
import { tryDecode } from '../../protocol/codec.js';
import { keyOf, NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import { GRACE } from '../../protocol/schedule.js';
import { sendingTick } from './authoritative-client.js';
import { restoreMoment, storeMoment } from './authority.js';
import { Turn } from './generated/messages.js';
import { LockstepWorld } from './lockstep-world.js';
import { MAX_INPUTS, type Inputs, type Moment, type Predicting } from './simulation.js';

/** Once its own play is over, a peer that still waits for something asks this often in an epoch. */
const REPEATS_PER_EPOCH = 4;

/** What one peer has said. */
interface Heard<Input> extends Inputs<Input> {
  held: number;
  epochs: number;
}

/** The alarm of a tick whose contacts are being worked out. */
class Step<State> {
  starts: State[] = [];
}

/**
 * Sends its inputs to everyone, and plays every player, a tick at a time, once it has all their inputs.
 * Checksums show that two worlds differ, and not whose is wrong, so nobody is convicted.
 */
export class LockstepPeer<State, Input> implements Machine {
  private readonly outbox = new Outbox();
  private readonly self: number;
  private readonly others: number[];
  private readonly world: LockstepWorld<State, Input>;
  /** By peer. Inputs are kept until they have been played; its own, until everyone has them too. */
  private readonly heard: Heard<Input>[];
  /** By epoch: the others' checksums that have yet to be compared. */
  private readonly checksums = new Map<number, Set<string>>();
  private predicted: Moment<State>;
  /** No peer before this one holds the next tick up. */
  private awaited = 0;
  private dueTick = 0;
  private stepping = false;
  private desynced = false;
  private settled = false;

  constructor(
    private readonly parts: PeerParts,
    private readonly game: Predicting<State, Input>,
  ) {
    const { match, identity, stored = new Map<string, Bytes>() } = parts;
    this.self = identity.index;
    this.others = match.everyone.filter((peer) => peer !== this.self);
    this.world = new LockstepWorld(match, this.self, game.simulation);
    this.heard = match.everyone.map(() => ({ firstTick: 1, inputs: [], held: 0, epochs: 0 }));
    this.predicted = restoreMoment(game.simulation, match, this.self, stored.get('predicted'));
    // After a crash it plays the whole match again, from the inputs that it had.
    for (const [key, bytes] of stored)
      if (key.startsWith('turn/')) this.take(Number(key.split('/')[1]), Turn.decode(bytes));
  }

  handle(event: Event, nowMs: number): Effect[] {
    const alarm = event.type === 'timer' ? event.alarm : undefined;
    if (event.type === 'packet') this.receive(event.from, event.bytes);
    else if (alarm instanceof Step) this.step((alarm as Step<State>).starts);
    else {
      if (alarm) this.send(nowMs);
      this.wait(nowMs);
    }
    this.advance(nowMs);
    return this.outbox.take();
  }

  // ---- Its own inputs ----

  private send(nowMs: number): void {
    const { outbox, self } = this;
    const { simulation, prediction } = this.game;
    const { tickRate, ticks } = this.parts.match.rules;
    const own = this.heard[self];
    const before = this.predicted.tick;
    const last = Math.min(ticks, Math.max(this.dueTick, Math.floor((nowMs * tickRate) / 1000)));
    for (let tick = before + 1; tick <= last; tick++) {
      const { state, input } = prediction.advance(this.predicted);
      this.predicted = { mover: self, tick, state };
      own.inputs.push(input);
    }
    if (last > before) {
      const bytes = storeMoment(simulation, this.predicted);
      outbox.push({ type: 'store', key: 'predicted', bytes });
      this.keep(self, this.turn(before + 1, Infinity));
    }
    outbox.push({ type: 'publish', bytes: this.turn(), to: this.others });
  }

  /** By default, it holds the inputs that some peer may lack. */
  private turn(firstTick = this.heldByOthers + 1, most = MAX_INPUTS): Bytes {
    const { heard, world, settled } = this;
    const own = heard[this.self];
    const inputs = own.inputs.slice(firstTick - own.firstTick, firstTick - own.firstTick + most);
    const turn = Turn.encode({
      inputs: { firstTick, controls: this.game.simulation.pack(inputs) },
      held: Math.min(...heard.map(lastTickOf)),
      epochs: world.checksums.length,
      checksum: world.checksums.at(-1) ?? NO_BYTES,
      settled,
    });
    return new Uint8Array(turn);
  }

  private get heldByOthers(): number {
    return Math.min(...this.others.map((peer) => this.heard[peer].held));
  }

  private wait(nowMs: number): void {
    const { match, cadence } = this.parts;
    const { schedule, rules } = match;
    const { tick } = this.predicted;
    const playing = tick < rules.ticks;
    if (playing) this.dueTick = sendingTick(match, cadence, tick);
    const lastMs =
      schedule.endMs(schedule.lastEpoch + 1) + LINGER_ROUNDS * GRACE * schedule.epochMs;
    if (!playing && (this.settled || nowMs >= lastMs)) return this.outbox.push({ type: 'done' });
    const repeatMs = nowMs + schedule.epochMs / REPEATS_PER_EPOCH;
    const atMs = playing ? schedule.tickMs(this.dueTick) : repeatMs;
    this.outbox.push({ type: 'timer', atMs, alarm: 'send' });
  }

  // ---- The others' ----

  private receive(from: number, bytes: Bytes): void {
    const turn = tryDecode(Turn, bytes);
    if (!turn) return;
    if (this.take(from, turn)) this.keep(from, bytes);
    if (this.settled && !turn.settled)
      this.outbox.push({ type: 'send', to: from, bytes: this.turn() });
  }

  /** True if it told anything that a restart must not lose. */
  private take(from: number, { inputs: packed, held, epochs, checksum }: Turn): boolean {
    const heard = this.heard[from];
    const next = lastTickOf(heard) + 1;
    const inputs = packed && this.game.simulation.unpack(packed.controls, Infinity);
    const fresh = inputs && packed.firstTick <= next ? inputs.slice(next - packed.firstTick) : [];
    for (const input of fresh) heard.inputs.push(input);
    heard.held = Math.max(heard.held, held);
    if (from !== this.self && epochs > heard.epochs) {
      heard.epochs = epochs;
      const told = this.checksums.get(epochs - 1) ?? new Set<string>();
      this.checksums.set(epochs - 1, told.add(keyOf(checksum)));
    }
    return fresh.length > 0;
  }

  private keep(from: number, bytes: Bytes): void {
    this.outbox.push({ type: 'store', key: `turn/${from}/${lastTickOf(this.heard[from])}`, bytes });
  }

  // ---- The world ----

  /** Plays each tick for which every input is here. */
  private advance(nowMs: number): void {
    const { world, heard, outbox } = this;
    const { meet, prediction } = this.game;
    while (!this.stepping) {
      while (this.awaited < heard.length && lastTickOf(heard[this.awaited]) > world.tick)
        this.awaited++;
      if (this.awaited < heard.length) break;
      if (!meet) this.step();
      else {
        const step = new Step<State>();
        const work = async (): Promise<void> => {
          step.starts = await meet(world.tick + 1, world.states);
        };
        this.stepping = true;
        outbox.push({ type: 'timer', atMs: nowMs, alarm: step, work });
      }
    }
    const shown = this.stepping ? undefined : world.report(outbox);
    if (shown) {
      const own = heard[this.self];
      const unplayed = own.inputs.slice(world.tick + 1 - own.firstTick);
      this.predicted = prediction.correct?.(shown, unplayed) ?? this.predicted;
      for (const one of heard)
        forgetUpTo(one, one === own ? Math.min(world.tick, this.heldByOthers) : world.tick);
    }
    this.compare();
  }

  private step(starts?: State[]): void {
    const { world, heard } = this;
    world.step(
      heard.map(({ firstTick, inputs }) => inputs[world.tick + 1 - firstTick]),
      starts,
    );
    [this.stepping, this.awaited] = [false, 0];
  }

  /** A match whose worlds have differed has no result. */
  private compare(): void {
    const { world, outbox } = this;
    const { match, podium = 0 } = this.parts;
    for (const [epoch, told] of this.checksums) {
      if (epoch >= world.checksums.length) continue;
      this.checksums.delete(epoch);
      told.delete(keyOf(world.checksums[epoch]));
      if (told.size > 0 && !this.desynced) outbox.note({ what: 'desync' });
      this.desynced ||= told.size > 0;
    }
    if (this.settled || world.tick < match.rules.ticks) return;
    this.settled = this.others.every((peer) => this.heard[peer].epochs === world.checksums.length);
    if (this.settled && !this.desynced && match.game.scored) world.notePodium(outbox, podium);
  }
}

function lastTickOf({ firstTick, inputs }: Inputs<unknown>): number {
  return firstTick + inputs.length - 1;
}

function forgetUpTo(held: Inputs<unknown>, tick: number): void {
  held.firstTick += held.inputs.splice(0, tick + 1 - held.firstTick).length;
}

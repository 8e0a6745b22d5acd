import { pushed, type Around } from '../../games/race/physics/around.js';
import type { Ship } from '../../games/race/physics/ship.js';
import { GRACE } from '../../protocol/schedule.js';
import type { Effect, Event } from '../../peer/machine.js';
import type { Cadence } from '../../protocol/cadence.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { WorldStepper } from '../play/world-stepper.js';
import { sendingTick } from './authoritative-client.js';
import { Authority, type AuthorityParts } from './authority.js';
import { Authoritative } from './generated/messages.js';
import type { Inputs, Moment } from './simulation.js';

/** A client that has been silent for this long no longer holds the others up. */
const SILENT_EPOCHS = 3;

export interface WorldServerParts extends AuthorityParts<Ship, number> {
  world: WorldStepper;
  cadence?: Cadence;
  /** Called for each tick that a ship really flies. */
  onFlown(from: Moment<Ship>, around: Around): void;
}

/** The alarm of a tick whose contacts the world is working out. */
class Step {
  arounds: Around[] = [];

  constructor(readonly movers: readonly number[]) {}
}

/**
 * An authoritative server among surroundings. It flies all ships together, a tick at a time, once it has
 * every client's control or can wait no longer. No tick is flown twice.
 */
export class WorldServer extends Authority<Ship, number> {
  /** The last tick that was flown. */
  private tick: number;
  /** Each client's newest inputs. They hold all of its controls that are not yet confirmed. */
  private readonly inputs: (Inputs<number> | undefined)[] = [];
  private readonly receivedMs: number[] = [];
  private bootMs = 0;
  private wakeMs = Infinity;
  private stepping = false;

  constructor(private readonly parts: WorldServerParts) {
    super(parts);
    const flown = this.states.filter(({ mover, tick }) => tick > this.match.startTickOf(mover));
    this.tick = Math.max(0, ...flown.map(({ tick }) => tick));
  }

  override handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'start') this.bootMs = nowMs;
    const alarm = event.type === 'timer' ? event.alarm : undefined;
    let effects: Effect[] = [];
    if (alarm instanceof Step) this.finish(alarm, nowMs);
    else if (alarm !== 'wake') effects = super.handle(event, nowMs);
    if (!this.stepping) this.scheduleTick(nowMs);
    return [...effects, ...this.outbox.take()];
  }

  protected take(mover: number, inputs: Inputs<number>, nowMs: number): void {
    this.receivedMs[mover] = nowMs;
    if (lastTickOf(inputs) > lastTickOf(this.inputs[mover])) this.inputs[mover] = inputs;
    // These inputs are late, or the answer to them was lost.
    if (this.tick > 0 && lastTickOf(inputs) <= this.tick)
      this.outbox.push({ type: 'send', to: mover, bytes: this.stateMessage(mover) });
  }

  /** The clients whose ships are in the next tick. */
  private get flying(): number[] {
    return this.playing.filter((client) => this.match.startTickOf(client) <= this.tick);
  }

  private scheduleTick(nowMs: number): void {
    const atMs = this.nextTickMs();
    if (atMs <= nowMs) return this.begin(nowMs);
    if (this.wakeMs <= nowMs) this.wakeMs = Infinity;
    if (atMs >= this.wakeMs) return;
    this.wakeMs = atMs;
    this.outbox.push({ type: 'timer', atMs, alarm: 'wake' });
  }

  /** When the next tick is flown, unless more inputs come. */
  private nextTickMs(): number {
    const { match, playing, bootMs } = this;
    const { schedule, rules } = match;
    if (this.tick === rules.ticks || playing.length === 0) return Infinity;
    const sentMs = schedule.tickMs(sendingTick(match, this.parts.cadence, this.tick));
    // What was sent while it was down comes again within an epoch.
    const dueMs = Math.max(sentMs, bootMs + schedule.epochMs);
    let awaitedMs = 0;
    for (const client of this.flying) {
      if (lastTickOf(this.inputs[client]) > this.tick) continue;
      const startMs = schedule.tickMs(match.startTickOf(client));
      const heardMs = Math.max(startMs, this.receivedMs[client] ?? bootMs);
      const silentMs = heardMs + SILENT_EPOCHS * schedule.epochMs;
      awaitedMs = Math.max(awaitedMs, silentMs);
    }
    return Math.max(sentMs, Math.min(awaitedMs, dueMs + GRACE * schedule.epochMs));
  }

  private begin(nowMs: number): void {
    const [step, tick] = [new Step(this.flying), this.tick + 1];
    const ships = Array<Ship | undefined>(this.states.length).fill(undefined);
    for (const mover of step.movers) ships[mover] = this.states[mover].state;
    const work = async (): Promise<void> => {
      step.arounds = await this.parts.world.meet(tick, ships);
    };
    this.stepping = true;
    this.outbox.push({ type: 'timer', atMs: nowMs, alarm: step, work });
  }

  private finish({ movers, arounds }: Step, nowMs: number): void {
    this.stepping = false;
    this.tick++;
    for (const mover of movers) {
      // The ship of a client that was given up goes on from where it stopped.
      const from = (this.states[mover] = { ...this.states[mover], tick: this.tick - 1 });
      const after = this.play(from, this.controlsOf(from), pushed(from.state, arounds[mover].push));
      if (!after) continue;
      this.keep(after);
      this.parts.onFlown(from, arounds[mover]);
    }
    // Of ticks that are flown in one go, only the last is sent.
    if (this.nextTickMs() > nowMs)
      for (const mover of movers)
        if (!this.isEjected(mover)) this.broadcast(mover, this.stateMessage(mover));
  }

  /** The controls for the current tick; failing that, the newest that have come. */
  private controlsOf({ mover, state }: Moment<Ship>): number {
    const inputs = this.inputs[mover];
    const tick = Math.min(this.tick, lastTickOf(inputs));
    return inputs?.inputs[tick - inputs.firstTick] ?? state.controls;
  }

  private stateMessage(mover: number): Bytes {
    const targetsReached = this.scores[mover].score;
    const state = this.updateOf(this.states[mover]);
    return new Uint8Array(Authoritative.encode({ state, targetsReached }));
  }
}

function lastTickOf(inputs?: Inputs<number>): number {
  return inputs ? inputs.firstTick + inputs.inputs.length - 1 : 0;
}

import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import type { Stored } from '../../peer/mover.js';
import { tryDecode } from '../../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import { Packet, Update } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import { encodeUpdate } from '../../protocol/update.js';
import { Attendance } from './attendance.js';
import { Authoritative, StoredScore } from './generated/messages.js';
import { Interest } from './interest.js';
import { Notices } from './notices.js';
import { RoundTimer } from './round-timer.js';
import { ServerPodium } from './server-podium.js';
import { MAX_INPUTS, type Inputs, type Moment, type Score, type Simulation } from './simulation.js';

export interface AuthorityParts<State, Input> {
  match: Match;
  simulation: Simulation<State, Input>;
  /** How many places its podium has. */
  podium: number;
  stored?: Stored;
}

export function storeMoment<State>(
  simulation: Simulation<State, unknown>,
  moment: Moment<State>,
): Bytes {
  return encodeUpdate({ ...moment, state: simulation.save(moment.state) });
}

/** Where the mover starts, if nothing was `stored`. */
export function restoreMoment<State>(
  simulation: Simulation<State, unknown>,
  match: Match,
  mover: number,
  stored?: Bytes,
): Moment<State> {
  if (!stored) return { mover, tick: match.startTickOf(mover), state: simulation.spawn(mover) };
  const { tick, state } = Update.decode(stored);
  return { mover, tick, state: simulation.restore(state) };
}

/** What any authoritative server has: the players' states and scores, and the convictions. */
export abstract class Authority<State, Input> implements Machine {
  protected readonly outbox = new Outbox();
  protected readonly match: Match;
  protected readonly states: Moment<State>[];
  protected readonly scores: Score[];
  protected readonly simulation: Simulation<State, Input>;
  private readonly attendance: Attendance;
  private readonly podium: ServerPodium;
  private readonly rounds: RoundTimer;
  private readonly notices: Notices;
  private readonly convicted: Set<number>;
  private readonly interest?: Interest;

  constructor({ match, simulation, podium, stored = new Map() }: AuthorityParts<State, Input>) {
    [this.match, this.simulation] = [match, simulation];
    const clients = match.everyone;
    this.rounds = new RoundTimer(match.schedule, this.outbox);
    this.attendance = new Attendance(match, this.outbox, stored);
    this.notices = new Notices(match.peers, this.outbox);
    const isOut = (ship: number): boolean => this.isEjected(ship) || !this.attendance.has(ship);
    this.interest = match.sectors && new Interest(match, isOut);
    this.convicted = new Set(clients.filter((client) => stored.has(`conviction/${client}`)));
    this.states = clients.map((mover) =>
      restoreMoment(simulation, match, mover, stored.get(`state/${mover}`)),
    );
    this.scores = clients.map((mover) =>
      StoredScore.decode(stored.get(`score/${mover}`) ?? NO_BYTES),
    );
    this.podium = new ServerPodium(podium, this.outbox);
    for (const client of this.convicted) this.podium.disqualify(client);
    for (const mover of clients) {
      if (this.attendance.has(mover)) this.place(mover);
      this.enterIfFinished(mover);
    }
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') {
      const { from } = event;
      const { inputs: packed, leaving = false } = tryDecode(Authoritative, event.bytes) ?? {};
      const inputs = packed && this.simulation.unpack(packed.controls, MAX_INPUTS);
      const notice = inputs ? undefined : tryDecode(Packet, event.bytes)?.notice;
      if (inputs) this.attendance.hear(from, nowMs, leaving);
      if (inputs && this.match.open) this.place(from);
      if (notice) this.notices.acknowledge(from, notice.convicted);
      else if (!inputs) this.outbox.note({ what: 'dropped', from, reason: 'malformed' });
      else if (!this.isEjected(from))
        this.take(from, { firstTick: packed.firstTick, inputs }, nowMs);
    } else {
      this.interest?.dropGone();
      this.attendance.dropSilent(nowMs);
      this.rounds.next(this.rounds.behind(nowMs) || this.sendNotices());
    }
    return this.outbox.take();
  }

  protected abstract take(mover: number, inputs: Inputs<Input>, nowMs: number): void;

  /** One tick on, from `start` if something has pushed the player. Undefined if the input has had its client ejected. */
  protected play(from: Moment<State>, input: Input, start = from.state): Moment<State> | undefined {
    const { simulation } = this;
    const { mover, tick } = from;
    const stepped = simulation.step({ mover, tick, state: start }, input);
    if (!stepped) this.convict(mover);
    if (this.isEjected(mover)) return undefined;
    const state = stepped ?? simulation.idle({ mover, tick, state: start });
    const score = simulation.played(this.scores[mover], from, state);
    if (score.score !== this.scores[mover].score) {
      this.scores[mover] = score;
      this.outbox.push({ type: 'store', key: `score/${mover}`, bytes: StoredScore.encode(score) });
    }
    return { mover, tick: tick + 1, state };
  }

  /** Makes a player's new state final. */
  protected keep(after: Moment<State>): void {
    const { simulation, outbox } = this;
    const { mover, tick } = after;
    outbox.push({ type: 'store', key: `state/${mover}`, bytes: storeMoment(simulation, after) });
    outbox.note({
      what: 'simulated',
      state: this.updateOf(after),
      position: simulation.positionOf(after.state),
      samples: tick - this.states[mover].tick,
      score: this.scores[mover].score,
    });
    this.states[mover] = after;
    this.enterIfFinished(mover);
  }

  protected updateOf(moment: Moment<State>): Bytes {
    return encodeUpdate({ ...moment, state: this.simulation.show(moment.state) });
  }

  /** Sends `own` to the mover's client, and `bytes` to every other that follows the mover. */
  protected broadcast(mover: number, bytes: Bytes, own = bytes): void {
    const audience = this.interest ? [mover, ...this.interest.audienceOf(mover)] : this.playing;
    this.place(mover);
    for (const to of audience)
      this.outbox.push({ type: 'send', to, bytes: to === mover ? own : bytes });
  }

  protected get playing(): number[] {
    return this.attendance.present.filter((client) => !this.isEjected(client));
  }

  protected isEjected(client: number): boolean {
    return this.match.rules.eject && this.convicted.has(client);
  }

  private place(mover: number): void {
    const { tick, state } = this.states[mover];
    const epoch = this.match.schedule.epochOf(tick);
    this.interest?.place(mover, epoch, this.simulation.positionOf(state));
  }

  private enterIfFinished(mover: number): void {
    if (this.states[mover].tick === this.match.lastTickOf(mover))
      this.podium.enter({ author: mover, ...this.scores[mover] });
  }

  private convict(peer: number): void {
    if (this.convicted.has(peer)) return;
    this.convicted.add(peer);
    this.outbox.push({ type: 'store', key: `conviction/${peer}`, bytes: NO_BYTES });
    this.outbox.note({ what: 'convicted', peer });
    this.podium.disqualify(peer);
    this.sendNotices();
  }

  private sendNotices(): boolean {
    return this.notices.send([...this.convicted], this.attendance.present);
  }
}

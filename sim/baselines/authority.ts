import { scoreAfter, type Score } from '../../games/race/claim.js';
import { pushed, type Around } from '../../games/race/physics/around.js';
import { legalControls, positionOf, type Ship } from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import type { RaceMatch } from '../../games/race/race.js';
import {
  decodeShipUpdate,
  encodeShipUpdate,
  type ShipUpdate,
} from '../../games/race/ship-update.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import type { Stored } from '../../peer/mover.js';
import { tryDecode } from '../../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import { Packet } from '../../protocol/generated/wire.js';
import { Authoritative, StoredScore } from './generated/messages.js';
import { unpackInputs, type Inputs } from './inputs.js';
import { Interest } from './interest.js';
import { Notices } from './notices.js';
import { RoundTimer } from './round-timer.js';
import { ServerPodium } from './server-podium.js';

/** The ship one tick on, or undefined if its client has broken the rules. `from` has had its push. */
export type Physics = (from: ShipUpdate, controls: number) => Ship | undefined;

export function honestPhysics({ game }: RaceMatch): Physics {
  return ({ mover, ship }, controls) =>
    legalControls(controls) ? stepped(ship, controls, game.limitsOf(mover)) : undefined;
}

export interface AuthorityParts {
  match: RaceMatch;
  physics: Physics;
  /** How many places its podium has. */
  podium: number;
  stored?: Stored;
}

/** What any authoritative server has: the ships' states and scores, and the convictions. */
export abstract class Authority implements Machine {
  protected readonly outbox = new Outbox();
  protected readonly match: RaceMatch;
  protected readonly states: ShipUpdate[];
  protected readonly scores: Score[];
  private readonly physics: Physics;
  private readonly podium: ServerPodium;
  private readonly rounds: RoundTimer;
  private readonly notices: Notices;
  private readonly convicted: Set<number>;
  private readonly interest?: Interest;

  constructor({ match, physics, podium, stored = new Map() }: AuthorityParts) {
    [this.match, this.physics] = [match, physics];
    const clients = match.everyone;
    this.rounds = new RoundTimer(match.schedule, this.outbox);
    this.notices = new Notices(match.peers, this.outbox);
    this.interest = match.sectors && new Interest(match, (ship) => this.isEjected(ship));
    this.convicted = new Set(clients.filter((client) => stored.has(`conviction/${client}`)));
    this.states = clients.map(
      (mover) =>
        decodeShipUpdate(match, stored.get(`state/${mover}`) ?? NO_BYTES) ?? {
          mover,
          tick: 0,
          ship: match.game.spawn(mover),
        },
    );
    this.scores = clients.map((mover) =>
      StoredScore.decode(stored.get(`score/${mover}`) ?? NO_BYTES),
    );
    this.podium = new ServerPodium(podium, this.outbox);
    for (const client of this.convicted) this.podium.disqualify(client);
    for (const { mover, tick, ship } of this.states) {
      this.interest?.place(mover, match.schedule.epochOf(tick), positionOf(ship));
      this.enterIfFinished(mover);
    }
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') {
      const { from } = event;
      const packed = tryDecode(Authoritative, event.bytes)?.inputs;
      const inputs = packed && unpackInputs(packed);
      const notice = inputs ? undefined : tryDecode(Packet, event.bytes)?.notice;
      if (notice) this.notices.acknowledge(from, notice.convicted);
      else if (!inputs) this.outbox.note({ what: 'dropped', from, reason: 'malformed' });
      else if (!this.isEjected(from)) this.take(from, inputs, nowMs);
    } else {
      this.interest?.dropEjected();
      this.rounds.next(this.rounds.behind(nowMs) || this.notices.send([...this.convicted]));
    }
    return this.outbox.take();
  }

  protected abstract take(mover: number, inputs: Inputs, nowMs: number): void;

  /** One tick on. Undefined if these controls have had its client ejected. */
  protected fly(from: ShipUpdate, controls: number, around?: Around): ShipUpdate | undefined {
    const { mover, tick } = from;
    const start = pushed(from.ship, around?.push);
    const ship = this.physics({ mover, tick, ship: start }, controls);
    if (!ship) this.convict(mover);
    if (this.isEjected(mover)) return undefined;
    this.score(from);
    const limits = this.match.game.limitsOf(mover);
    return { mover, tick: tick + 1, ship: ship ?? stepped(start, 0, limits) };
  }

  /** Makes a ship's new state final. */
  protected keep(after: ShipUpdate): void {
    const { mover, tick } = after;
    const state = encodeShipUpdate(after);
    this.outbox.push({ type: 'store', key: `state/${mover}`, bytes: state });
    const samples = tick - this.states[mover].tick;
    this.outbox.note({ what: 'simulated', state, samples, score: this.scores[mover].score });
    this.states[mover] = after;
    this.enterIfFinished(mover);
  }

  /** Sends to the mover's own client, and to every client that follows the mover. */
  protected broadcast(mover: number, bytes: Bytes): void {
    const audience = this.interest ? [mover, ...this.interest.audienceOf(mover)] : this.playing;
    const { tick, ship } = this.states[mover];
    this.interest?.place(mover, this.match.schedule.epochOf(tick), positionOf(ship));
    for (const to of audience) this.outbox.push({ type: 'send', to, bytes });
  }

  protected get playing(): number[] {
    return [...this.states.keys()].filter((client) => !this.isEjected(client));
  }

  protected isEjected(client: number): boolean {
    return this.match.rules.eject && this.convicted.has(client);
  }

  /** As the tick after `from` starts. */
  private score({ mover, tick, ship }: ShipUpdate): void {
    const { game } = this.match;
    if (!game.scored) return;
    const score = scoreAfter(this.scores[mover], game.course(mover), [ship], tick + 1);
    if (score.score === this.scores[mover].score) return;
    this.scores[mover] = score;
    this.outbox.push({ type: 'store', key: `score/${mover}`, bytes: StoredScore.encode(score) });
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
    this.notices.send([...this.convicted]);
  }
}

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
import { Authoritative, type Inputs } from './generated/messages.js';
import { Interest } from './interest.js';
import { Notices } from './notices.js';
import { RoundTimer } from './round-timer.js';

/** The ship one tick on, or undefined if its client has broken the rules. `from` has had its push. */
export type Physics = (from: ShipUpdate, controls: number) => Ship | undefined;

export function honestPhysics({ game }: RaceMatch): Physics {
  return ({ mover, ship }, controls) =>
    legalControls(controls) ? stepped(ship, controls, game.limitsOf(mover)) : undefined;
}

/** What any authoritative server has: the ships' states, and the convictions. */
export abstract class Authority implements Machine {
  protected readonly outbox = new Outbox();
  protected readonly states: ShipUpdate[];
  private readonly rounds: RoundTimer;
  private readonly notices: Notices;
  private readonly convicted: Set<number>;
  private readonly interest?: Interest;

  constructor(
    protected readonly match: RaceMatch,
    private readonly physics: Physics,
    stored: Stored = new Map(),
  ) {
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
    for (const { mover, tick, ship } of this.states)
      this.interest?.place(mover, match.schedule.epochOf(tick), positionOf(ship));
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') {
      const { from } = event;
      const { inputs } = tryDecode(Authoritative, event.bytes) ?? {};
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
    const limits = this.match.game.limitsOf(mover);
    return { mover, tick: tick + 1, ship: ship ?? stepped(start, 0, limits) };
  }

  /** Makes a ship's new state final. */
  protected keep(after: ShipUpdate): void {
    const { mover, tick } = after;
    const state = encodeShipUpdate(after);
    this.outbox.push({ type: 'store', key: `state/${mover}`, bytes: state });
    this.outbox.note({ what: 'simulated', state, samples: tick - this.states[mover].tick });
    this.states[mover] = after;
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

  private convict(peer: number): void {
    if (this.convicted.has(peer)) return;
    this.convicted.add(peer);
    this.outbox.push({ type: 'store', key: `conviction/${peer}`, bytes: NO_BYTES });
    this.outbox.note({ what: 'convicted', peer });
    this.notices.send([...this.convicted]);
  }
}

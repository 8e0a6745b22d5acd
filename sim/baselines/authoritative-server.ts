import { GRACE } from '../../peer/inbox.js';
import type { Stored } from '../../peer/journal.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { legalControls, type Ship } from '../../physics/ship.js';
import { stepped } from '../../physics/step.js';
import { encodePacket, tryDecode } from '../../protocol/codec.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Packet, type Inputs } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import { decodeSighting, encodeSighting, type Sighting } from '../../protocol/update.js';
import { Notices } from './notices.js';
import { Rounds } from './rounds.js';

/** The ship one tick on, or undefined if its client has broken the rules. */
export type Physics = (from: Sighting, controls: number) => Ship | undefined;

export function honestPhysics({ members }: Match): Physics {
  return ({ mover, ship }, controls) =>
    legalControls(controls) ? stepped(ship, controls, members[mover].limits) : undefined;
}

/** Flies every ship from its client's controls, as they come, and tells everyone where it is. */
export class AuthoritativeServer implements Machine {
  private readonly outbox = new Outbox();
  private readonly rounds: Rounds;
  private readonly notices: Notices;
  private readonly states: Sighting[];
  private readonly convicted: Set<number>;

  constructor(
    private readonly match: Match,
    private readonly physics: Physics,
    stored: Stored = new Map(),
  ) {
    const clients = [...match.members.keys()];
    this.rounds = new Rounds(match.schedule, this.outbox);
    this.notices = new Notices(match.peers, this.outbox);
    this.convicted = new Set(clients.filter((client) => stored.has(`conviction/${client}`)));
    this.states = clients.map(
      (mover) =>
        decodeSighting(match, stored.get(`state/${mover}`) ?? NO_BYTES) ?? {
          mover,
          tick: 0,
          ship: match.spawn(mover),
        },
    );
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') {
      const { inputs, notice } = tryDecode(Packet, event.bytes) ?? {};
      if (inputs) this.fly(event.from, inputs, nowMs);
      else if (notice) this.notices.acknowledge(event.from, notice.convicted);
      else this.outbox.note({ what: 'dropped', from: event.from, reason: 'malformed' });
    } else {
      this.rounds.next(this.rounds.behind(nowMs) || this.notices.send([...this.convicted]));
    }
    return this.outbox.take();
  }

  private fly(mover: number, inputs: Inputs, nowMs: number): void {
    const { match, outbox } = this;
    if (this.isEjected(mover)) return;
    const before = this.states[mover];
    const after = (this.states[mover] = this.advance(before, inputs, nowMs));
    if (after.tick === 0) return;
    const state = encodeSighting(after);
    const bytes = encodePacket({ state });
    // Inputs that bring nothing new may mean that their answer was lost.
    if (after === before) return outbox.push({ type: 'send', to: mover, bytes });
    outbox.push({ type: 'store', key: `state/${mover}`, bytes: state });
    outbox.note({ what: 'simulated', state, samples: after.tick - before.tick });
    for (let to = 0; to < match.peers; to++) {
      if (!this.isEjected(to)) outbox.push({ type: 'send', to, bytes });
    }
  }

  private advance(state: Sighting, { firstTick, controls }: Inputs, nowMs: number): Sighting {
    const { schedule, rules } = this.match;
    const { mover } = state;
    // A fast clock gains nothing: what is not due yet is left, and comes again.
    const dueTick = ((nowMs + GRACE * schedule.epochMs) * rules.tickRate) / 1000;
    const lastTick = Math.min(firstTick + controls.length - 1, dueTick, rules.ticks);
    for (let tick = state.tick + 1; tick >= firstTick && tick <= lastTick; tick++) {
      const ship = this.physics(state, controls[tick - firstTick]);
      if (!ship) this.convict(mover);
      if (this.isEjected(mover)) break;
      const { limits } = this.match.members[mover];
      state = { mover, tick, ship: ship ?? stepped(state.ship, 0, limits) };
    }
    return state;
  }

  private convict(peer: number): void {
    if (this.convicted.has(peer)) return;
    this.convicted.add(peer);
    this.outbox.push({ type: 'store', key: `conviction/${peer}`, bytes: NO_BYTES });
    this.outbox.note({ what: 'convicted', peer });
    this.notices.send([...this.convicted]);
  }

  private isEjected(client: number): boolean {
    return this.match.rules.eject && this.convicted.has(client);
  }
}

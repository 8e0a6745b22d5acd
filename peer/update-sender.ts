import type { Cadence } from '../protocol/cadence.js';
import { encodePacket } from '../protocol/codec.js';
import type { Identity } from '../protocol/crypto.js';
import type { Match } from '../protocol/match.js';
import { sealUpdate } from '../protocol/update.js';
import type { Roster } from '../referee/roster.js';
import type { Outbox } from './machine.js';
import type { Mover } from './mover.js';
import type { PeerStore } from './store.js';

export interface UpdateSenderParts {
  match: Match;
  roster: Roster;
  identity: Identity;
  cadence: Cadence;
  mover: Mover;
  store: PeerStore;
  outbox: Outbox;
  audience(): number[];
}

/** Sends a peer's updates, on timers whose alarm is `update`. */
export class UpdateSender {
  /** The tick of the next update. */
  dueTick = 0;

  constructor(private readonly parts: UpdateSenderParts) {}

  start(): void {
    this.awaitTickAfter(this.parts.mover.playedTick);
  }

  /** A peer that was held up sends only its newest update: the others are of no more use. */
  send(nowMs: number): void {
    const { match, roster, identity, cadence, mover, store, outbox } = this.parts;
    const playedMs = Math.min(nowMs, match.schedule.tickMs(mover.readyTick));
    const tick = Math.max(this.dueTick, cadence.latestAt(playedMs));
    // Otherwise its play is over, or a segment has already told of a later tick.
    if (tick <= roster.lastTickOf(identity.index) && tick >= mover.playedTick) {
      mover.advanceTo(tick);
      const update = { mover: identity.index, tick, state: mover.stateAt(tick) };
      const bytes = encodePacket({ update: sealUpdate(match, identity.signer, update) });
      // Played again after a crash, these ticks might come out differently, and that is a proof.
      store.played(mover.unsigned);
      for (const to of this.parts.audience()) outbox.push({ type: 'send', to, bytes });
    }
    this.awaitTickAfter(tick);
  }

  private awaitTickAfter(tick: number): void {
    const { match, roster, identity, cadence, outbox } = this.parts;
    this.dueTick = cadence.after(tick);
    if (this.dueTick > roster.lastTickOf(identity.index)) return;
    outbox.push({ type: 'timer', atMs: match.schedule.tickMs(this.dueTick), alarm: 'update' });
  }
}

// A peer's own part in an open match: arriving, admitting others, leaving, and ending it.
import { sealAdmission } from '../protocol/admission.js';
import type { Signer } from '../protocol/crypto.js';
import type { Signed } from '../protocol/generated/wire.js';
import { openPacket } from '../protocol/packet.js';
import type { RefereeOutput } from '../referee/output.js';
import type { Referee } from '../referee/referee.js';
import { Ending } from './ending.js';
import type { Order, Outbox } from './machine.js';
import type { Stored } from './mover.js';
import { ADMISSIONS_PER_PACKET, admissionsFrom } from './roster-sync.js';
import { admissionsKey, type PeerStore } from './store.js';

export class Membership {
  readonly ending: Ending;

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly signer: Signer,
  ) {
    this.ending = new Ending(referee, outbox, signer);
  }

  start({ stored, contacts }: { stored?: Stored; contacts?: readonly number[] }): void {
    const { referee } = this;
    this.storeRoster();
    arrive(referee, this.outbox, contacts);
    const packet = stored?.has('motions') && openPacket(referee.match, stored.get('motions')!);
    if (packet && packet.type === 'roster') this.ending.take(packet.motions);
  }

  obey(order: Order, nowMs: number): void {
    const { roster, archive, self } = this.referee;
    if (order.type === 'admit') this.admit(order.application, nowMs);
    else if (order.type === 'end') this.ending.want(nowMs, order.epoch);
    else roster.retire(self, archive.history(self).next);
  }

  /** Call it as each epoch ends on time. */
  endEpoch(nowMs: number): void {
    this.referee.presence.markAbsent();
    this.ending.endEpoch(nowMs);
  }

  /** What a newcomer stores of others holds only under these, so it must not be told them anew. */
  private storeRoster(): void {
    const { referee, outbox } = this;
    for (
      let first = referee.match.founders;
      first <= referee.self;
      first += ADMISSIONS_PER_PACKET
    ) {
      const most = Math.min(ADMISSIONS_PER_PACKET, referee.self + 1 - first);
      outbox.push({
        type: 'store',
        key: admissionsKey(first),
        bytes: admissionsFrom(referee, first, most)!,
      });
    }
  }

  /** The admission is stored before anyone is told, so that no place is given twice. */
  private admit(application: Signed, nowMs: number): void {
    const { referee } = this;
    const { match, roster } = referee;
    const index = roster.size;
    const firstEpoch = Math.max(match.schedule.nextOpenEpoch(nowMs), match.firstEpochOf(index - 1));
    const signed = sealAdmission(match, this.signer, { index, firstEpoch, application });
    const member = firstEpoch <= roster.endEpoch && match.readAdmission(signed);
    if (member && referee.admit(member)) announce(referee, this.outbox, index);
  }
}

/** Stores and notes each change to the roster. */
export function rosterOutput(
  refereeOf: () => Referee,
  store: PeerStore,
  outbox: Outbox,
): Pick<RefereeOutput, 'admitted' | 'retired' | 'absent'> {
  const isLeaver = (peer: number): boolean => refereeOf().roster.isLeaver(peer);
  return {
    admitted(member) {
      store.admitted(member);
      outbox.note({ what: 'roster', peer: member.index, change: 'joined' });
    },
    retired(farewell) {
      store.retired(farewell);
      const peer = farewell.author;
      if (isLeaver(peer)) outbox.note({ what: 'roster', peer, change: 'left' });
    },
    absent(peer, absent) {
      const change = absent ? 'absent' : 'joined';
      if (!isLeaver(peer)) outbox.note({ what: 'roster', peer, change });
    },
  };
}

/**
 * For a newcomer, as it starts. It cannot tell which earlier members have gone, so it waits to hear from
 * any that is not among its `contacts`. Those it tells of its admission.
 */
export function arrive(referee: Referee, outbox: Outbox, contacts: readonly number[] = []): void {
  const { match, self, roster, archive } = referee;
  if (self < match.founders) return;
  const present = new Set(contacts);
  for (let peer = 0; peer < self; peer++) {
    const heard = archive.histories.get(peer)?.size;
    if (!heard && !present.has(peer)) roster.markAbsent(peer, -Infinity);
  }
  announce(referee, outbox, self);
}

function announce(referee: Referee, outbox: Outbox, member: number): void {
  const { match, self } = referee;
  const to = match.sectors
    ? undefined
    : referee.playingBesides(self).filter((peer) => peer !== member);
  outbox.push({ type: 'publish', bytes: admissionsFrom(referee, member, 1)!, to });
}

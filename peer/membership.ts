// A peer's own part in an open match: arriving, admitting others, leaving, and ending it.
import { sealAdmission } from '../protocol/admission.js';
import type { Identity } from '../protocol/crypto.js';
import type { Signed } from '../protocol/generated/wire.js';
import { openPacket } from '../protocol/packet.js';
import type { RefereeOutput } from '../referee/output.js';
import type { Referee } from '../referee/referee.js';
import type { Ending } from './ending.js';
import type { Outbox } from './machine.js';
import type { Stored } from './mover.js';
import { admissionsFrom } from './roster-sync.js';
import type { PeerStore } from './store.js';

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
  for (let peer = 0; peer < self; peer++) {
    const unheard = archive.history(peer).all.length === 0;
    if (unheard && !contacts.includes(peer)) roster.markAbsent(peer, -Infinity);
  }
  announce(referee, outbox, self);
}

/** For the admitter. The admission is stored before anyone is told, so that no place is given twice. */
export function admit(
  referee: Referee,
  outbox: Outbox,
  { signer }: Identity,
  application: Signed,
  nowMs: number,
): void {
  const { match, roster } = referee;
  const index = roster.size;
  const firstEpoch = Math.max(match.schedule.nextOpenEpoch(nowMs), match.firstEpochOf(index - 1));
  const signed = sealAdmission(match, signer, { index, firstEpoch, application });
  const member = firstEpoch <= roster.endEpoch && match.readAdmission(signed);
  if (member && referee.admit(member)) announce(referee, outbox, index);
}

export function recoverMotions(stored: Stored, { match }: Referee, ending: Ending): void {
  const packet = stored.has('motions') ? openPacket(match, stored.get('motions')!) : undefined;
  if (packet?.type === 'roster') ending.take(packet.motions);
}

function announce(referee: Referee, outbox: Outbox, member: number): void {
  const to = referee.playingBesides(referee.self).filter((peer) => peer !== member);
  outbox.push({ type: 'publish', bytes: admissionsFrom(referee, member, 1)!, to });
}

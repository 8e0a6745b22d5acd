import type { Admitted } from '../protocol/admission.js';
import { encodePacket } from '../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import { readAdmissions, type Envelope } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { openPacket } from '../protocol/packet.js';
import type { Referee } from '../referee/referee.js';
import type { Outbox } from './machine.js';
import type { Stored } from './mover.js';

/** How often a peer stores the others' latest envelopes, as points from which to take up their chains again. */
const ANCHOR_EPOCHS = 16;

/** What a peer stores to survive a crash. Only its own chain grows; other keys are reused. */
export class PeerStore {
  constructor(
    private readonly match: Match,
    private readonly outbox: Outbox,
  ) {}

  signed(epoch: number, packet: Bytes): void {
    this.store(`envelope/own/${epoch}`, packet);
  }

  /** Its own, from which its segment for `epoch` starts. */
  snapshot(epoch: number, state: Bytes): void {
    const key = `snapshot/${epoch % this.match.schedule.retainedEpochs}`;
    this.store(key, encodePacket({ snapshot: { epoch, state } }));
  }

  /** Ticks that others have been shown, and that are in no segment yet. */
  played(unsigned: Stored): void {
    for (const [key, bytes] of unsigned) this.store(key, bytes);
  }

  anchor(epoch: number, { archive, roster }: Referee): void {
    if (epoch % ANCHOR_EPOCHS !== ANCHOR_EPOCHS - 1) return;
    archive.histories.forEach((history, author) => {
      // The podium needs the final segment, so the envelopes after it are fetched again instead.
      const last = history.get(Math.min(history.next - 1, roster.finalEpochOf(author)));
      if (last && !roster.isAbsent(author)) this.store(`envelope/${author}`, last.packet);
    });
  }

  /** For a node that others fetch from, and so must keep more than anchors. */
  keepEnvelope({ author, epoch, packet }: Envelope): void {
    this.store(`envelope/${author}/${epoch % this.match.schedule.retainedEpochs}`, packet);
  }

  admitted({ index, signed }: Admitted): void {
    this.store(admissionsKey(index), encodePacket({ roster: { admissions: [signed] } }));
  }

  retired({ author, packet }: Envelope): void {
    this.store(`farewell/${author}`, packet);
  }

  convicted(peer: number, proof = NO_BYTES): void {
    this.store(`conviction/${peer}`, proof);
  }

  private store(key: string, bytes: Bytes): void {
    this.outbox.push({ type: 'store', key, bytes });
  }
}

export function admissionsKey(first: number): string {
  return `admissions/${first}`;
}

/** Those that were admitted, in the roster's order. Throws if one is damaged. */
export function storedMembers(stored: Stored, match: Match): Admitted[] {
  const members: Admitted[] = [];
  for (let key; stored.has((key = admissionsKey(match.founders + members.length)));) {
    const packet = openPacket(match, stored.get(key)!);
    const read = packet?.type === 'roster' && readAdmissions(match, packet.admissions);
    if (!read || read.length === 0) throw new Error(`the stored ${key} are damaged`);
    members.push(...read);
  }
  return members;
}

/** Gives a new referee the roster, envelopes, snapshots and convictions of the peer's last life. */
export function recover(stored: Stored, referee: Referee): void {
  const { match, roster, archive, standings, snapshots } = referee;
  for (const member of storedMembers(stored, match)) {
    const known = member.index < roster.size;
    if (!(known ? match.enrol(member) : roster.admit(member)))
      throw new Error(`the stored admission of member ${member.index} is not the match's`);
    if (!known) archive.admitted(member.index);
  }
  const envelopes: Envelope[] = [];
  for (const [key, bytes] of stored) {
    const [kind, name] = key.split('/');
    if (kind === 'absent' && bytes.length > 0) roster.markAbsent(Number(name), -Infinity);
    // It does not know when it convicted them, so it blames nobody for citing them.
    if (kind === 'conviction')
      standings.convict(Number(name), Infinity, bytes.length > 0 ? bytes : undefined);
    if (kind !== 'envelope' && kind !== 'snapshot' && kind !== 'farewell') continue;
    const packet = openPacket(match, bytes);
    // To go on without it might mean signing its epoch a second time.
    if (packet?.type !== (kind === 'farewell' ? 'envelope' : kind))
      throw new Error(`the stored ${key} is damaged`);
    if (packet.type === 'snapshot') snapshots.keepOwn(packet.epoch, packet.state);
    else if (packet.envelope.fields.retired) roster.takeFarewell(packet.envelope);
    if (packet.type === 'envelope' && kind === 'envelope') envelopes.push(packet.envelope);
  }
  for (const envelope of envelopes.sort((a, b) => a.epoch - b.epoch))
    if (archive.follows(envelope.author) && !archive.isPast(envelope.author, envelope.epoch))
      archive.history(envelope.author).restore(envelope);
}

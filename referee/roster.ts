// Who plays, and until when, as one peer knows it. Peers need not agree on this, and no proof depends on it.
import { equals } from 'uint8arrays/equals';
import type { Admitted } from '../protocol/admission.js';
import type { Member } from '../protocol/charter.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { SETTLING_EPOCHS } from '../protocol/schedule.js';

/** An absent member is tried again after this share of the time that it has been absent. */
const RETRY_SHARE = 1 / 8;

export class Roster {
  /** It knows the members below this index. */
  size: number;
  /** The last epoch of play. */
  endEpoch: number;
  /** By member: the first epoch that it does not play. */
  private readonly retiredIn = new Map<number, number>();
  /** By member: the earliest envelope in which it has said so. */
  private readonly farewells = new Map<number, Envelope>();
  /** The members that are taken to have gone without a word, each with the epoch since which. */
  private readonly absent = new Map<number, number>();

  /** A newcomer knows every admission up to its own. */
  constructor(
    private readonly match: Match,
    private readonly self: number,
  ) {
    this.size = match.find(self) ? Math.max(match.founders, self + 1) : match.founders;
    this.endEpoch = match.schedule.playEpochs - 1;
  }

  get members(): number[] {
    const members = new Array<number>(this.size);
    for (let peer = 0; peer < members.length; peer++) members[peer] = peer;
    return members;
  }

  /** Whether it has this very member at `index`. An admitter may have given the place twice. */
  recognises(index: number, member: Member | undefined): boolean {
    if (index < this.match.founders) return true;
    return (
      index < this.size && !!member && equals(member.admission, this.match.member(index).admission)
    );
  }

  /** False unless it is for the next place, and begins no sooner than the member before it. */
  admit(member: Admitted): boolean {
    const { match } = this;
    const isNext =
      member.index === this.size && member.firstEpoch >= match.firstEpochOf(this.size - 1);
    if (!isNext || !match.enrol(member)) return false;
    this.size++;
    return true;
  }

  // ---- Leaving, and the end ----

  retire(member: number, epoch: number): void {
    this.retiredIn.set(member, Math.min(epoch, this.retiredIn.get(member) ?? Infinity));
  }

  /** Takes a retired envelope. False if an earlier one of its author's is here. */
  takeFarewell(envelope: Envelope): boolean {
    const { author, epoch } = envelope;
    if (epoch >= (this.farewellOf(author)?.epoch ?? Infinity)) return false;
    this.farewells.set(author, envelope);
    this.retire(author, epoch);
    return true;
  }

  farewellOf(member: number): Envelope | undefined {
    return this.farewells.get(member);
  }

  /** The last epoch that the member plays, as far as is known. */
  lastPlayedBy(member: number): number {
    return Math.min(this.endEpoch, (this.retiredIn.get(member) ?? Infinity) - 1);
  }

  lastTickOf(member: number): number {
    const { match } = this;
    return Math.min(match.lastTickOf(member), match.schedule.endTick(this.lastPlayedBy(member)));
  }

  /** The epoch of its last envelope. Like the whole match, a leaver stays to finish its audits. */
  lastEpochOf(member: number): number {
    return this.lastPlayedBy(member) + SETTLING_EPOCHS;
  }

  /** The epoch of the header that a place on the podium is claimed by. A leaver has none. */
  finalEpochOf(member: number): number {
    return Math.min(this.match.finalEpochOf(member), this.endEpoch);
  }

  /** Whether it has stopped before the end. */
  isLeaver(member: number): boolean {
    return this.retiredIn.size > 0 && this.lastPlayedBy(member) < this.endEpoch;
  }

  /** Whether it is a leaver whose last envelope came before `epoch`. It owes nothing more. */
  hasLeft(member: number, epoch: number): boolean {
    return this.isLeaver(member) && epoch > this.lastEpochOf(member);
  }

  /** The last epoch for which its envelope is missed, as `epoch` ends. */
  lastOwedBy(member: number, epoch: number): number {
    if (!this.isLeaver(member)) return this.lastEpochOf(member);
    return this.hasLeft(member, epoch) ? -1 : this.lastPlayedBy(member);
  }

  // ---- Who is here ----

  /** Those that have retired, and those that are absent. One may be both. */
  get departed(): number[] {
    return [...this.retiredIn.keys(), ...this.absent.keys()];
  }

  isAbsent(member: number): boolean {
    return this.absent.has(member);
  }

  absentSince(member: number): number | undefined {
    return this.absent.get(member);
  }

  /** One that is absent since −Infinity has never been met, and is not tried. */
  markAbsent(member: number, since: number): void {
    this.absent.set(member, since);
  }

  /** False if it was not absent. */
  markPresent(member: number): boolean {
    return this.absent.delete(member);
  }

  isPresent(member: number, epoch: number): boolean {
    return member < this.size && !this.absent.has(member) && !this.hasLeft(member, epoch);
  }

  /** Whether it takes seats on the segments of `epoch`. Nobody hears of a retirement in time for its first epoch. */
  sits(member: number, epoch: number): boolean {
    const plays =
      epoch >= this.match.firstEpochOf(member) && epoch <= (this.retiredIn.get(member) ?? Infinity);
    return plays && this.isPresent(member, epoch);
  }

  /** Whether an absent member is tried in this epoch. Two peers that were long cut off must find each other again. */
  isTried(member: number, epoch: number): boolean {
    const since = this.absent.get(member) ?? -Infinity;
    if (since === -Infinity || this.isLeaver(member)) return false;
    const age = Math.max(1, RETRY_SHARE * (epoch - since));
    return (epoch + member) % 2 ** (31 - Math.clz32(age)) === 0;
  }

  /** The others that are present take turns. It gives this peer itself if there is none. */
  otherAt(turn: number, epoch: number): number {
    const { self, size, match } = this;
    if (!match.open) return (self + 1 + (turn % (size - 1))) % size;
    const others = this.members.filter((peer) => peer !== self && this.isPresent(peer, epoch));
    return others.at((self + turn) % others.length) ?? self;
  }
}

import { equals } from 'uint8arrays/equals';
import { indexIn, readAdmission, type Admitted } from './admission.js';
import { NO_CACHE, type Cache } from './cache.js';
import type { Charter, Member } from './charter.js';
import type { Bytes, Crypto } from './crypto.js';
import { Election } from './election.js';
import type { Game, OpenGame } from './game.js';
import type { Rules, Signed } from './generated/wire.js';
import { LIMITS, ProtocolError } from './limits.js';
import { poolsOf } from './pools.js';
import { isOpen, Schedule } from './schedule.js';
import { Sectors } from './sectors.js';

/**
 * What all peers of one match agree on: its charter, the admissions since, and what follows from those.
 * Peers may share one, so what a single peer has heard of is in its `Roster`.
 */
export class Match<G extends Game = Game> {
  readonly id: Bytes;
  readonly rules: Rules;
  /** How many members the charter has. */
  readonly founders: number;
  /** How many places are taken, by founders and by those who have been enrolled. */
  peers: number;
  /** Whether players may join and leave, and end it early. */
  readonly open: boolean;
  /** No member's index is as high as this. */
  readonly capacity: number;
  readonly schedule: Schedule;
  readonly game: G;
  /** Unset where everyone hears everyone. */
  readonly sectors?: Sectors;
  private readonly admitted = new Map<number, Admitted>();
  private drawn?: Election;

  /** Throws a ProtocolError if this version cannot play by the charter. */
  constructor(
    readonly crypto: Crypto,
    readonly charter: Charter,
    openGame: OpenGame<G>,
    readonly cache: Cache = NO_CACHE,
  ) {
    const { id, rules, peers } = charter;
    [this.id, this.rules, this.founders, this.peers] = [id, rules, peers, peers];
    this.open = isOpen(rules);
    this.capacity = this.open ? LIMITS.members : peers;
    const schedule = (this.schedule = new Schedule(rules));
    // The founders' data is dealt again to newcomers, so that no verdict depends on what an admitter says.
    const dataOf = (member: number): Bytes => charter.member(member % peers).data;
    this.game = openGame({ crypto, id, rules, schedule, dataOf });
    const size = this.open ? (): number => this.peers : undefined;
    this.sectors = rules.sectors && new Sectors(crypto, id, peers, rules.sectors, size);
  }

  /** Every place that is taken. */
  get everyone(): number[] {
    return Array.from({ length: this.peers }, (_, peer) => peer);
  }

  /** It takes the whole roster, which a proof neither has nor needs. */
  get election(): Election {
    return (this.drawn ??= this.newElection());
  }

  private newElection(): Election {
    const { crypto, id, founders, rules } = this;
    const members = Array.from({ length: founders }, (_, peer) => this.member(peer));
    const sizeIn = this.open ? (epoch: number): number => this.membersBy(epoch) : undefined;
    const pools = poolsOf(rules, members);
    return new Election(crypto, id, founders, rules, pools, sizeIn);
  }

  /** Undefined for a place whose admission is not here. */
  find(index: number): Member | undefined {
    return index < this.founders ? this.charter.member(index) : this.admitted.get(index);
  }

  member(index: number): Member {
    const member = this.find(index);
    if (member) return member;
    throw new ProtocolError(`the admission of member ${index} is needed, and is left out`);
  }

  /** Undefined unless it is authentic. It may be for a place that another admission has here. */
  readAdmission(signed: Signed): Admitted | undefined {
    const known = this.admitted.get(indexIn(signed) ?? NaN);
    const same =
      known &&
      equals(known.signed.payload, signed.payload) &&
      equals(known.signed.signature, signed.signature);
    return same ? known : readAdmission(this, signed);
  }

  /** False if its place is another's. */
  enrol(member: Admitted): boolean {
    const known = this.admitted.get(member.index) ?? member;
    this.admitted.set(member.index, known);
    this.peers = Math.max(this.peers, member.index + 1);
    return equals(known.admission, member.admission);
  }

  /** Infinity for a place whose admission is not here. */
  firstEpochOf(mover: number): number {
    return mover < this.founders ? 0 : (this.admitted.get(mover)?.firstEpoch ?? Infinity);
  }

  /** The tick at which the mover spawns. It plays from the next. */
  startTickOf(mover: number): number {
    return this.schedule.firstTick(this.firstEpochOf(mover)) - 1;
  }

  /** The last tick that the mover plays, unless it leaves or the match is ended early. */
  lastTickOf(mover: number): number {
    return this.game.lastTick(mover);
  }

  /** The epoch of that tick. */
  finalEpochOf(mover: number): number {
    return this.schedule.epochOf(this.lastTickOf(mover));
  }

  /** How many ticks a segment of the mover's for the epoch must hold. */
  ticksDueIn(mover: number, epoch: number): number {
    if (epoch < this.firstEpochOf(mover)) return 0;
    return this.schedule.ticksIn(epoch, this.lastTickOf(mover));
  }

  /** How many members have begun by the epoch. They begin in the roster's order. */
  membersBy(epoch: number): number {
    let size = this.peers;
    while (size > this.founders && this.firstEpochOf(size - 1) > epoch) size--;
    return size;
  }
}

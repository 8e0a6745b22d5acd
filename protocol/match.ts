import { NO_CACHE, type Cache } from './cache.js';
import type { Charter, Member } from './charter.js';
import type { Bytes, Crypto } from './crypto.js';
import { Election } from './election.js';
import type { Game, OpenGame } from './game.js';
import type { Rules } from './generated/wire.js';
import { poolsOf } from './pools.js';
import { Schedule } from './schedule.js';
import { Sectors } from './sectors.js';

/** What all peers of one match agree on: its charter, and what follows from that. */
export class Match<G extends Game = Game> {
  readonly id: Bytes;
  readonly rules: Rules;
  readonly peers: number;
  readonly schedule: Schedule;
  readonly game: G;
  /** Unset where everyone hears everyone. */
  readonly sectors?: Sectors;
  private drawn?: Election;

  /** Throws a ProtocolError if this version cannot play by the charter. */
  constructor(
    readonly crypto: Crypto,
    readonly charter: Charter,
    openGame: OpenGame<G>,
    readonly cache: Cache = NO_CACHE,
  ) {
    const { id, rules, peers } = charter;
    [this.id, this.rules, this.peers] = [id, rules, peers];
    const schedule = (this.schedule = new Schedule(rules));
    const dataOf = (member: number): Bytes => charter.member(member).data;
    this.game = openGame({ crypto, id, rules, schedule, peers, dataOf });
    this.sectors = rules.sectors && new Sectors(crypto, id, peers, rules.sectors);
  }

  /** Every place on the roster. */
  get everyone(): number[] {
    return Array.from({ length: this.peers }, (_, peer) => peer);
  }

  /** It takes the whole roster, which a proof neither has nor needs. */
  get election(): Election {
    const { crypto, id, peers, rules } = this;
    const members = (): Member[] => this.everyone.map((peer) => this.member(peer));
    return (this.drawn ??= new Election(crypto, id, peers, rules, poolsOf(rules, members())));
  }

  member(index: number): Member {
    return this.charter.member(index);
  }

  /** The last tick that the mover plays. */
  lastTickOf(mover: number): number {
    return this.game.lastTick(mover);
  }

  /** The epoch of the mover's last segment. */
  finalEpochOf(mover: number): number {
    return this.schedule.epochOf(this.lastTickOf(mover));
  }

  /** How many ticks the mover's segment for the epoch must hold. */
  ticksDueIn(mover: number, epoch: number): number {
    return this.schedule.ticksIn(epoch, this.lastTickOf(mover));
  }
}

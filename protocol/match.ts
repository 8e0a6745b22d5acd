import { NO_CACHE, type Cache } from './cache.js';
import { tryDecode } from './codec.js';
import { TAG, type Bytes, type Crypto } from './crypto.js';
import { Election } from './election.js';
import type { Game, GameDefinition } from './game.js';
import { Charter, type Member, type Rules } from './generated/wire.js';
import { LIMITS, ProtocolError, within } from './limits.js';
import { poolsOf } from './pools.js';
import { Schedule } from './schedule.js';
import { Sectors } from './sectors.js';
import { TicketChecker } from './tickets.js';

const LATEST_CHARTER_VERSION = 6;

/** What all peers of one match agree on: its charter, and what follows from that. */
export class Match<G extends Game = Game> {
  readonly id: Bytes;
  readonly rules: Rules;
  readonly members: readonly Member[];
  readonly schedule: Schedule;
  readonly game: G;
  readonly election: Election;
  readonly tickets: readonly TicketChecker[];
  /** Unset where everyone hears everyone. */
  readonly sectors?: Sectors;

  /** Throws a ProtocolError if this version cannot play by the charter. */
  constructor(
    readonly crypto: Crypto,
    readonly charter: Bytes,
    definition: GameDefinition<G>,
    readonly cache: Cache = NO_CACHE,
  ) {
    const decoded = tryDecode(Charter, charter);
    if (!decoded?.rules) throw new ProtocolError('the charter is malformed');
    const { version, rules, members } = decoded;
    if (version > LATEST_CHARTER_VERSION) {
      throw new ProtocolError(
        `the charter has version ${version}; this program reads up to ${LATEST_CHARTER_VERSION}`,
      );
    }
    if (version !== definition.charterVersion(rules, members))
      throw new ProtocolError("the charter's version does not suit what it holds");
    checkRules(rules, members.length);
    const id = (this.id = crypto.hash(TAG.match, charter));
    this.rules = rules;
    this.members = members;
    this.schedule = new Schedule(rules);
    this.game = definition.open({ crypto, id, rules, members, schedule: this.schedule });
    this.election = new Election(crypto, id, this.peers, rules, poolsOf(rules, members));
    this.tickets = members.map(({ link }) => new TicketChecker(crypto, link));
    this.sectors = rules.sectors && new Sectors(crypto, id, this.peers, rules.sectors);
  }

  get peers(): number {
    return this.members.length;
  }

  /** The last tick that the mover plays. */
  lastTickOf(mover: number): number {
    return this.game.lastTick(mover);
  }

  /** How many ticks the mover's segment for the epoch must hold. */
  ticksDueIn(mover: number, epoch: number): number {
    return this.schedule.ticksIn(epoch, this.lastTickOf(mover));
  }
}

function checkRules(rules: Rules, peers: number): void {
  within('number of peers', peers, 2, LIMITS.peers);
  within('epoch, in ticks,', rules.epochTicks, 1, LIMITS.epochTicks);
  within('duration, in ticks,', rules.ticks, 1, LIMITS.epochs * rules.epochTicks);
  within('number of seats', rules.seats, 1, Math.min(peers - 1, LIMITS.seats));
  within('number of hidden seats', rules.hiddenSeats, 0, LIMITS.hiddenSeats);
  within('sample rate', rules.sampleRate, 0, 1);
  if (rules.sectors && rules.majority)
    throw new ProtocolError(
      "the charter has sectors, across which a majority's word cannot travel",
    );
}

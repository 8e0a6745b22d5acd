import type { Batch, Finding, Kernel } from '../games/race/kernels/kernel.js';
import { strideTicks } from '../games/race/kernels/thrust.js';
import { anywhere, courseRoom, inRoom, layCourse, near } from '../games/race/physics/course.js';
import { RANGES, wallsOf, type Limits } from '../games/race/physics/limits.js';
import { shipAt, type Ship } from '../games/race/physics/ship.js';
import { perAxis, ZERO, type Vector } from '../games/race/physics/vector.js';
import { draws, TAG, words, type Bytes, type Crypto } from './crypto.js';
import { tryDecode } from './codec.js';
import { Election } from './election.js';
import { Charter, type Member, type Rules, type Signed } from './generated/wire.js';
import { LIMITS, ProtocolError, within } from './limits.js';
import { isPlugIn, KernelSchedule, type PlugIn } from '../games/race/kernel-schedule.js';
import { poolsOf } from './pools.js';
import { Schedule } from './schedule.js';
import { Sectors } from './sectors.js';
import { readShips, SAMPLE_BYTES } from '../games/race/ships.js';
import { Surroundings } from '../games/race/surroundings.js';
import { TicketChecker } from './tickets.js';

const LATEST_CHARTER_VERSION = 6;

/** An older reader would skip the fields that it does not know, and so judge by other rules. */
export function charterVersionFor(
  { kernels, surroundings, sectors, nearSeats }: Rules,
  members: readonly Member[],
): number {
  if (nearSeats) return 6;
  if (sectors) return 5;
  if (surroundings) return 4;
  if (members.some(({ track }) => track?.start)) return 3;
  const plain = kernels.every(
    (id) => !isPlugIn(id) && id.firstEpoch === 0 && id.lastEpoch === undefined,
  );
  return plain ? 1 : 2;
}

/** How many earlier samples a segment repeats, once there are that many. */
export function longestLead(tickRate: number): number {
  return 2 * Math.max(...strideTicks(tickRate));
}

/** What all peers of one match agree on: its charter, and what follows from that. */
export class Match {
  readonly id: Bytes;
  readonly rules: Rules;
  readonly members: readonly (Member & { limits: Limits })[];
  readonly kernelSchedule: KernelSchedule;
  readonly schedule: Schedule;
  readonly election: Election;
  readonly tickets: readonly TicketChecker[];
  /** Set where there are wells, asteroids or collisions. */
  readonly surroundings?: Surroundings;
  /** Unset where everyone hears everyone. */
  readonly sectors?: Sectors;
  /** Whether each header says where its segment ends. */
  readonly posed: boolean;
  /** By author. A header comes in several packets at once, and its signature is checked for the first. */
  readonly lastVerified = new Map<number, Signed>();
  /** Two for each author. Witnesses that share a match then share one packet, and its decoding. */
  readonly lastTestimony = new Map<number, { header: Signed; packet: Bytes }>();
  private readonly lastTicks: number[];
  private readonly longestLead: number;
  private readonly room: Vector;

  /** Throws a ProtocolError if this version cannot play by the charter. */
  constructor(
    readonly crypto: Crypto,
    readonly charter: Bytes,
    plugIns: readonly PlugIn[] = [],
    /** Runs a kernel here and now, for a proof. */
    readonly judge = (kernel: Kernel, batch: Batch): Finding => kernel.judge(batch),
  ) {
    const decoded = tryDecode(Charter, charter);
    if (!decoded?.rules) throw new ProtocolError('the charter is malformed');
    if (decoded.version > LATEST_CHARTER_VERSION) {
      throw new ProtocolError(
        `the charter has version ${decoded.version}; this program reads up to ${LATEST_CHARTER_VERSION}`,
      );
    }
    if (decoded.version !== charterVersionFor(decoded.rules, decoded.members))
      throw new ProtocolError("the charter's version does not suit what it holds");
    this.id = crypto.hash(TAG.match, charter);
    this.rules = checkedRules(decoded.rules, decoded.members.length);
    this.members = decoded.members.map(({ limits, ...member }) => {
      if (limits?.tickRate !== this.rules.tickRate)
        throw new ProtocolError("a member's limits are malformed");
      if (member.track?.start && member.track.start.length !== SAMPLE_BYTES)
        throw new ProtocolError("a member's first sample is malformed");
      return { ...member, limits };
    });
    const { ticks } = this.rules;
    this.lastTicks = this.members.map(({ track }) => Math.min(ticks, track?.ticks ?? ticks));
    this.schedule = new Schedule(this.rules);
    this.kernelSchedule = new KernelSchedule(
      this.rules.kernels,
      this.schedule.flightEpochs,
      plugIns,
    );
    const pools = poolsOf(this.rules, this.members);
    this.election = new Election(crypto, this.id, this.peers, this.rules, pools);
    this.tickets = this.members.map(({ link }) => new TicketChecker(crypto, link));
    this.longestLead = longestLead(this.rules.tickRate);
    const walls = this.members.map(({ limits }) => wallsOf(limits));
    this.room = courseRoom(perAxis((axis) => Math.min(...walls.map((wall) => wall[axis]))));
    const { surroundings, tickRate } = this.rules;
    const sky = { tickRate, room: this.room, random: draws(crypto, TAG.course, this.id, words(2)) };
    this.surroundings =
      surroundings && new Surroundings(surroundings, this.members, this.schedule, sky);
    const { sectors } = this.rules;
    this.sectors = sectors && new Sectors(crypto, this.id, this.peers, sectors);
    this.posed = Boolean(sectors ?? surroundings?.collisions);
  }

  get peers(): number {
    return this.members.length;
  }

  /** The last tick that the mover flies. */
  ticksDue(mover: number): number {
    return this.lastTicks[mover];
  }

  /** How many samples the mover owes for the epoch. */
  samplesDue(mover: number, epoch: number): number {
    const { epochTicks } = this.rules;
    return Math.max(0, Math.min(epochTicks, this.ticksDue(mover) - epoch * epochTicks));
  }

  /** How many earlier samples a segment repeats, so that it can be judged alone. */
  leadLength(epoch: number): number {
    return Math.min(this.longestLead, this.schedule.firstTick(epoch));
  }

  spawn(mover: number): Ship {
    const { track } = this.members[mover];
    if (track?.start) return readShips(track.start)[0];
    if (track) return { ...shipAt(ZERO), vx: track.vx, vy: track.vy, vz: track.vz };
    const [start] = this.layout(mover);
    if (this.rules.scattered) return shipAt(this.clear(start));
    const random = draws(this.crypto, TAG.course, this.id, words(1, mover));
    return shipAt(this.clear(near(start, this.room, random)));
  }

  course(mover: number): Vector[] {
    return this.layout(mover)
      .slice(1)
      .map((target) => this.clear(target));
  }

  /** The start, and then the targets. */
  private layout(mover: number): Vector[] {
    const { rules, room } = this;
    const random = draws(this.crypto, TAG.course, this.id, words(0, rules.scattered ? mover : 0));
    const inBelt = this.surroundings?.sky.courseInBelt(rules.targets, random);
    if (inBelt) return inBelt;
    const start = anywhere(room, random);
    return [start, ...layCourse(start, rules.targets, room, random)];
  }

  private clear(point: Vector): Vector {
    return this.surroundings ? inRoom(this.room, this.surroundings.sky.clearOf(point)) : point;
  }
}

function checkedRules(rules: Rules, peers: number): Rules {
  within('number of peers', peers, 2, LIMITS.peers);
  within('tick rate', rules.tickRate, RANGES.tickRate.min, RANGES.tickRate.max);
  within('epoch, in ticks,', rules.epochTicks, 1, LIMITS.epochTicks);
  within('duration, in ticks,', rules.ticks, 1, LIMITS.epochs * rules.epochTicks);
  within('number of targets', rules.targets, 1, LIMITS.targets);
  within('number of seats', rules.seats, 1, Math.min(peers - 1, LIMITS.seats));
  within('number of hidden seats', rules.hiddenSeats, 0, LIMITS.hiddenSeats);
  within('sample rate', rules.sampleRate, 0, 1);
  within('number of kernels', rules.kernels.length, 1, LIMITS.kernels);
  if (rules.sectors && rules.majority)
    throw new ProtocolError(
      "the charter has sectors, across which a majority's word cannot travel",
    );
  return rules;
}

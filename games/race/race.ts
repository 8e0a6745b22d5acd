// The space race, as the protocol's Game.
import { draws, NO_BYTES, purposeTag, words, type Bytes } from '../../protocol/crypto.js';
import type { Game, GameTerms } from '../../protocol/game.js';
import type { Header, Member, Segment } from '../../protocol/generated/wire.js';
import { ProtocolError, within } from '../../protocol/limits.js';
import type { Match } from '../../protocol/match.js';
import { KernelSchedule, type PlugIn } from './kernel-schedule.js';
import type { Batch, Finding, Kernel } from './kernels/kernel.js';
import { strideTicks } from './kernels/thrust.js';
import { RACE_LIMITS } from './limits.js';
import { RaceMovement } from './movement.js';
import { samePush } from './physics/body.js';
import { anywhere, courseRoom, inRoom, layCourse, near, type Random } from './physics/course.js';
import { RANGES, wallsOf, type Limits } from './physics/limits.js';
import { FIELDS, positionOf, shipAt, type Ship } from './physics/ship.js';
import { perAxis, type Vector } from './physics/vector.js';
import { POSITION, SAMPLE_BYTES, WireSamples } from './samples.js';
import { readPose, writePose } from './segment.js';
import { Surroundings } from './surroundings.js';

const COURSE_TAG = purposeTag('course');

export interface RaceOptions {
  /** The code of the plug-ins that the charter names. */
  plugIns?: readonly PlugIn[];
  /** Runs a kernel for a proof, in place of its reference. */
  run?: (kernel: Kernel, batch: Batch) => Finding;
}

/** A match of the race, whose members all have limits. */
export interface RaceMatch extends Match<Race> {
  readonly members: readonly (Member & { limits: Limits })[];
}

/** How many earlier samples a segment repeats, once there are that many. */
export function longestLead(tickRate: number): number {
  return 2 * Math.max(...strideTicks(tickRate));
}

export class Race implements Game {
  readonly stateBytes = SAMPLE_BYTES;
  readonly citationLag?: number;
  readonly kernelSchedule: KernelSchedule;
  /** Set where there are wells, asteroids or collisions. */
  readonly surroundings?: Surroundings;
  readonly run: NonNullable<RaceOptions['run']>;
  private readonly limits: Limits[];
  /** Whether each header says where its segment ends. */
  private readonly posed: boolean;
  private readonly longestLead: number;
  private readonly room: Vector;

  /** Throws a ProtocolError. */
  constructor(
    protected readonly terms: GameTerms,
    { plugIns = [], run = (kernel, batch) => kernel.judge(batch) }: RaceOptions = {},
  ) {
    const { rules, members, schedule } = terms;
    const { tickRate, surroundings } = rules;
    within('tick rate', tickRate, RANGES.tickRate.min, RANGES.tickRate.max);
    within('number of targets', rules.targets, 1, RACE_LIMITS.targets);
    within('number of kernels', rules.kernels.length, 1, RACE_LIMITS.kernels);
    this.limits = members.map(({ limits }) => {
      if (limits?.tickRate === tickRate) return limits;
      throw new ProtocolError("a member's limits are malformed");
    });
    this.run = run;
    this.kernelSchedule = new KernelSchedule(rules.kernels, schedule.playEpochs, plugIns);
    this.longestLead = longestLead(tickRate);
    const walls = this.limits.map(wallsOf);
    this.room = courseRoom(perAxis((axis) => Math.min(...walls.map((wall) => wall[axis]))));
    const sky = { tickRate, room: this.room, random: this.random(2) };
    this.surroundings = surroundings && new Surroundings(surroundings, members, schedule, sky);
    this.citationLag = surroundings?.collisions ? surroundings.lag : undefined;
    this.posed = Boolean(rules.sectors ?? surroundings?.collisions);
  }

  lastTick(_mover: number): number {
    return this.terms.rules.ticks;
  }

  /** How many earlier samples a segment repeats, so that it can be judged alone. */
  leadLength(epoch: number): number {
    return Math.min(this.longestLead, this.terms.schedule.firstTick(epoch));
  }

  decode(header: Header, segment: Segment, cited: readonly Header[]): RaceMovement | undefined {
    const { author, epoch } = header;
    const { schedule } = this.terms;
    const [lead, due] = [this.leadLength(epoch), schedule.ticksIn(epoch, this.lastTick(author))];
    if (segment.leadIn.length !== 4 * POSITION.length * (lead - 1)) return undefined;
    if (segment.samples.length !== 4 * FIELDS.length * (due + 1)) return undefined;

    const limits = this.limits[author];
    let samples = new WireSamples(limits, lead, lead + due, segment);
    if (this.posed) {
      const pose = readPose(header);
      if (!pose || !samePush(pose, samples.pose(samples.length - 1))) return undefined;
    }
    if (this.surroundings) {
      const scene = this.surroundings.sceneOf(header, segment, samples, cited);
      if (!scene) return undefined;
      samples = new WireSamples({ ...limits, scene }, lead, lead + due, segment);
    }
    return new RaceMovement(this, header, samples, schedule.firstTick(epoch) - lead);
  }

  poseOf(segment: Bytes): Bytes {
    return this.posed ? writePose(segment) : NO_BYTES;
  }

  positionOf(mover: number, header?: Header): Vector | undefined {
    const pose = header ? readPose(header) : this.spawn(mover);
    return pose && positionOf(pose);
  }

  spawn(mover: number): Ship {
    const [start] = this.layout(mover);
    if (this.terms.rules.scattered) return shipAt(this.clear(start));
    return shipAt(this.clear(near(start, this.room, this.random(1, mover))));
  }

  course(mover: number): Vector[] {
    return this.layout(mover)
      .slice(1)
      .map((target) => this.clear(target));
  }

  /** The start, and then the targets. */
  private layout(mover: number): Vector[] {
    const { targets, scattered } = this.terms.rules;
    const random = this.random(0, scattered ? mover : 0);
    const inBelt = this.surroundings?.sky.courseInBelt(targets, random);
    if (inBelt) return inBelt;
    const start = anywhere(this.room, random);
    return [start, ...layCourse(start, targets, this.room, random)];
  }

  private clear(point: Vector): Vector {
    return this.surroundings ? inRoom(this.room, this.surroundings.sky.clearOf(point)) : point;
  }

  private random(...purpose: number[]): Random {
    return draws(this.terms.crypto, COURSE_TAG, this.terms.id, words(...purpose));
  }
}

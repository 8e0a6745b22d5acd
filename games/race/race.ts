// The space race, as the protocol's Game.
import { draws, purposeTag, words, type Bytes } from '../../protocol/crypto.js';
import type { GameTerms, Judge } from '../../protocol/game.js';
import type { Header } from '../../protocol/generated/wire.js';
import { within } from '../../protocol/limits.js';
import type { Match } from '../../protocol/match.js';
import type { Device, JudgedGame } from '../device.js';
import { readEntrant, readOptions, type Entrant } from './charter.js';
import { checkpointTicks } from './checkpoint.js';
import { possibleBy, readPose, sameScore, scoreAfter } from './claim.js';
import type { Options } from './generated/race.js';
import { judgeRace } from './judge.js';
import { KernelSchedule, type PlugIn } from './kernel-schedule.js';
import type { Batch, Finding, Kernel } from './kernels/kernel.js';
import type { RaceMovement } from './movement.js';
import { anywhere, inRoom, layCourse, near, type Random } from './physics/course.js';
import { RANGES, type Limits } from './physics/limits.js';
import { positionOf, shipAt, type Ship } from './physics/ship.js';
import { perAxis, type Vector } from './physics/vector.js';
import { Recent } from '../recent.js';
import { SampledMovement } from './sampled-movement.js';
import { SAMPLE_BYTES } from './samples.js';
import { decodeBody, type Layout, type SampledBody } from './segment.js';
import { SteppedMovement } from './stepped-movement.js';
import { citablePose, Surroundings } from './surroundings.js';

const COURSE_TAG = purposeTag('course');

export interface RaceOptions {
  /** The code of the plug-ins that the charter names. */
  plugIns?: readonly PlugIn[];
  /** Runs a kernel for a proof, in place of its reference. */
  run?: (kernel: Kernel, batch: Batch) => Finding;
}

export type RaceMatch = Match<Race>;

interface Course {
  start: Vector;
  targets: Vector[];
}

export class Race implements JudgedGame {
  readonly scored: boolean = true;
  readonly citationLag?: number;
  readonly options: Options;
  readonly kernelSchedule: KernelSchedule;
  /** Set where there are wells, asteroids or collisions. */
  readonly surroundings?: Surroundings;
  readonly run: NonNullable<RaceOptions['run']>;
  readonly recent = new Recent();
  private readonly room: Vector;
  private readonly entrants = new Map<number, Entrant>();
  private readonly courses = new Map<number, Course>();

  /** Throws a ProtocolError. */
  constructor(
    protected readonly terms: GameTerms,
    { plugIns = [], run = (kernel, batch) => kernel.judge(batch) }: RaceOptions = {},
  ) {
    const { rules, schedule } = terms;
    const { tickRate } = rules;
    within('tick rate', tickRate, RANGES.tickRate.min, RANGES.tickRate.max);
    const { room, surroundings } = (this.options = readOptions(rules.game!.options));
    this.run = run;
    this.kernelSchedule = new KernelSchedule(this.options, rules, plugIns);
    this.room = perAxis((axis) => room[axis]);
    const sky = { tickRate, room: this.room, random: this.random(2) };
    this.surroundings =
      surroundings && new Surroundings(surroundings, (i) => this.entrant(i), schedule, sky);
    this.citationLag = surroundings?.collisions ? surroundings.lag : undefined;
  }

  get kernels(): Kernel[] {
    return this.kernelSchedule.all;
  }

  judgeOn(device: Device): Judge {
    return judgeRace(device);
  }

  /** Throws a ProtocolError if the charter leaves the member out, or its data is malformed. */
  entrant(member: number): Entrant {
    const { entrants, terms } = this;
    if (!entrants.has(member))
      entrants.set(member, readEntrant(terms.dataOf(member), terms.rules.tickRate));
    return entrants.get(member)!;
  }

  limitsOf(mover: number): Limits {
    return this.entrant(mover).limits;
  }

  isState(bytes: Bytes): boolean {
    return bytes.length === SAMPLE_BYTES;
  }

  lastTick(_mover: number): number {
    return this.terms.rules.ticks;
  }

  layoutOf(mover: number, epoch: number, firstEpoch = 0): Layout {
    const { schedule, rules } = this.terms;
    const { stepped, fields } = this.kernelSchedule.planAt(epoch);
    return {
      ticks: schedule.ticksIn(epoch, this.lastTick(mover)),
      lead: this.leadLength(epoch, firstEpoch),
      pushed: this.surroundings !== undefined,
      checkpointTicks: stepped ? checkpointTicks(rules.tickRate) : undefined,
      fields,
    };
  }

  /** How many earlier samples a segment repeats, so that it can be judged alone. */
  leadLength(epoch: number, firstEpoch = 0): number {
    const flown = this.terms.schedule.firstTick(epoch - firstEpoch);
    return Math.min(this.kernelSchedule.historyAt(epoch), flown);
  }

  decode(header: Header, bytes: Bytes, cited: readonly Header[]): RaceMovement | undefined {
    const { author, epoch } = header;
    const [layout, pose] = [this.layoutOf(author, epoch, header.firstEpoch), readPose(header)];
    const firstTick = this.terms.schedule.firstTick(epoch);
    if (!pose || layout.ticks === 0) return undefined;
    if (!possibleBy(header, this.scored ? firstTick + layout.ticks - 1 : 0)) return undefined;
    if (cited.length > 0 && !(this.citationLag && cited.every(citablePose))) return undefined;
    const body = decodeBody(layout, bytes, pose);
    if (!body || !possibleBy(body.scoreBefore, this.scored ? firstTick - 1 : 0)) return undefined;

    const phantoms = cited.map((other) => this.surroundings!.phantom(other, author));
    const parts = { race: this, header, firstTick, ticks: layout.ticks, phantoms };
    if ('controls' in body) return new SteppedMovement(parts, body, bytes);
    const path = [body.leadIn.at(-1)!, ...body.samples.slice(0, -1)];
    const earned = scoreAfter(body.scoreBefore, this.course(author), path, firstTick);
    if (!sameScore(earned, header)) return undefined;
    return new SampledMovement(parts, () => decodeBody(layout, bytes, pose) as SampledBody);
  }

  positionOf(mover: number, header?: Header): Vector | undefined {
    const pose = header ? readPose(header) : this.spawn(mover);
    return pose && positionOf(pose);
  }

  spawn(mover: number): Ship {
    const { start } = this.courseOf(mover);
    if (this.options.scattered) return shipAt(this.clear(start));
    return shipAt(this.clear(near(start, this.room, this.random(1, mover))));
  }

  /** The targets, in the order in which they count. */
  course(mover: number): readonly Vector[] {
    return this.courseOf(mover).targets;
  }

  private courseOf(mover: number): Course {
    const number = this.options.scattered ? mover : 0;
    if (!this.courses.has(number)) {
      const [start, ...targets] = this.lay(this.random(0, number));
      this.courses.set(number, { start, targets: targets.map((target) => this.clear(target)) });
    }
    return this.courses.get(number)!;
  }

  /** The start, and then the targets. */
  private lay(random: Random): Vector[] {
    const { targets } = this.options;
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

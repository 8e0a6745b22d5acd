import type { Bytes } from '../../protocol/crypto.js';
import type { Segment } from '../../protocol/envelope.js';
import type { Fault, Movement, Vote } from '../../protocol/game.js';
import type { Header } from '../../protocol/generated/wire.js';
import { crosses, type Box } from './box.js';
import { NO_SCORE, sameScore } from './claim.js';
import { contrastOf, differenceOf } from './difference.js';
import type { KernelSchedule } from './kernel-schedule.js';
import { batchOf, CLEAN, type Batch, type Finding, type Kernel } from './kernels/kernel.js';
import { bodyOf } from './physics/around.js';
import { samePush } from './physics/body.js';
import { touch } from './physics/contact.js';
import type { Limits } from './physics/limits.js';
import { passageAt, planesOfPushes, type Passage } from './physics/scene.js';
import { sameShip, type Ship } from './physics/ship.js';
import type { Vector } from './physics/vector.js';
import type { Recent } from '../recent.js';
import { POSITION, readShips, writeShips } from './samples.js';
import type { Body, Layout } from './segment.js';
import { citablePose, type Surroundings } from './surroundings.js';

/** What a movement needs of its race. */
export interface MovementRules {
  readonly kernelSchedule: KernelSchedule;
  readonly surroundings?: Surroundings;
  /** Holds samples, which take ten times the memory of the bytes that they come from. */
  readonly recent: Recent;
  limitsOf(mover: number): Limits;
  layoutOf(mover: number, epoch: number, firstEpoch: number): Layout;
  spawn(mover: number): Ship;
  /** Empty where there is no score. */
  course(mover: number): readonly Vector[];
  /** Runs a kernel synchronously. */
  run(kernel: Kernel, batch: Batch): Finding;
}

export interface MovementParts {
  race: MovementRules;
  header: Header;
  firstTick: number;
  ticks: number;
  /** The ships that it cites. */
  phantoms: readonly Passage[];
}

/** One ship's epoch, stepped or sampled. */
export abstract class RaceMovement implements Movement {
  protected readonly race: MovementRules;
  readonly header: Header;
  readonly firstTick: number;
  readonly ticks: number;
  protected readonly phantoms: readonly Passage[];

  constructor({ race, header, firstTick, ticks, phantoms }: MovementParts) {
    this.race = race;
    this.header = header;
    this.firstTick = firstTick;
    this.ticks = ticks;
    this.phantoms = phantoms;
  }

  abstract readonly body: Body;
  /** A sample for each tick, with its push: as it was signed, or as a replay gives it. */
  abstract get flown(): readonly Ship[];
  /** Holds its path, unless it is a bad segment. It takes no replay. */
  protected abstract get bounds(): Box;
  abstract judge(): Vote;
  abstract explain(tick: number): Fault;

  get start(): Ship {
    return this.body.leadIn.at(-1)!;
  }

  /** The tick of the first sample of the lead-in, which is index 0 of `batch`. */
  get baseTick(): number {
    return this.firstTick - this.body.leadIn.length;
  }

  get lastTick(): number {
    return this.firstTick + this.ticks - 1;
  }

  /** The lead-in, and then what was flown. */
  get samples(): Ship[] {
    return [...this.body.leadIn, ...this.flown];
  }

  /** The samples, as kernels take them. */
  get batch(): Batch {
    const { race, header, samples, baseTick, firstTick } = this;
    const [limits, lead] = [race.limitsOf(header.author), firstTick - baseTick];
    if (!race.surroundings) return batchOf(limits, samples, lead);
    const passages = [
      ...race.surroundings.skyAlong(header.author, samples.slice(lead - 1, -1), firstTick),
      ...this.phantoms,
    ].map((one) => ({ ...one, first: one.first - baseTick, last: one.last - baseTick }));
    const hull = race.surroundings.hullOf(header.author);
    const scene = { hull, pushes: planesOfPushes(samples), passages };
    return batchOf({ ...limits, scene }, samples, lead);
  }

  /** Those that judge its samples. A stepped segment seldom needs any but the plug-ins. */
  get kernels(): readonly Kernel[] {
    return this.race.kernelSchedule.at(this.header.epoch);
  }

  get ruleset(): string {
    return this.race.kernelSchedule.planAt(this.header.epoch).ruleset;
  }

  continues(before: RaceMovement | undefined): boolean {
    const { leadIn, scoreBefore } = this.body;
    const from = before ? before.body.end : this.race.spawn(this.header.author);
    if (!sameShip(this.start, from) || !sameScore(scoreBefore, before?.header ?? NO_SCORE))
      return false;
    if (leadIn.length === 1) return true;
    const tail = before?.samples.slice(-leadIn.length);
    return (
      tail?.length === leadIn.length &&
      leadIn.slice(0, -1).every((ship, i) => POSITION.every((one) => ship[one] === tail[i][one])) &&
      leadIn.slice(1).every(({ push }, i) => samePush(push, tail[i + 1].push))
    );
  }

  stateAt(tick: number): Bytes {
    return writeShips([this.flown[tick - this.firstTick]]);
  }

  explainStart(before: RaceMovement | undefined): string | undefined {
    const { race, header, start } = this;
    const [due, gives] = before
      ? [before.body.end, 'the segment before leaves']
      : [race.spawn(header.author), 'the charter spawns'];
    const difference = differenceOf(start, due, race.limitsOf(header.author).tickRate, gives);
    return difference && `it ${difference}`;
  }

  contrast(tick: number, state: Bytes): string {
    const { tickRate } = this.race.limitsOf(this.header.author);
    return contrastOf(readShips(state)[0], this.flown[tick - this.firstTick], tickRate);
  }

  passesThrough(others: readonly Header[]): boolean {
    const { header, firstTick, ticks } = this;
    const { surroundings } = this.race;
    if (!surroundings) return false;
    const hull = surroundings.hullOf(header.author);
    const { bounds } = this;
    const near = others
      .filter(citablePose)
      .map((other) => passageAt(surroundings.phantom(other, header.author), firstTick))
      .filter((one) => crosses(bounds, one, ticks, one.radius + hull.radius));
    if (near.length === 0) return false;
    return [this.start, ...this.flown.slice(0, -1)].some((ship, i) =>
      near.some((one) => touch(bodyOf(ship, hull), passageAt(one, firstTick + i), one.side)),
    );
  }

  /** What `kernels` find in its samples. */
  protected findings(): Finding[] {
    const { kernels } = this;
    if (kernels.length === 0) return [];
    const { batch } = this;
    return kernels.map((kernel) => this.race.run(kernel, batch));
  }

  /** What the last of `kernels` to fail at `tick` says. Later kernels read more, and say more. */
  protected complaintAt(tick: number): Fault {
    const [{ batch }, index] = [this, tick - this.baseTick];
    const kernel = this.kernels.findLast((one) => one.judge(batch).firstBad === index);
    return { claim: kernel?.explain(batch, index) ?? 'nothing is wrong', rule: kernel?.name };
  }
}

/** The movement in a segment of a match that is known to be a race. */
export function raceMovementIn({ movement }: Pick<Segment, 'movement'>): RaceMovement {
  return movement as RaceMovement;
}

/** The only right vote, from the finding of each kernel in force. `baseTick` is that of index 0. */
export function voteFrom(
  baseTick: number,
  findings: readonly Pick<Finding, 'firstBad' | 'checksum'>[],
): Vote {
  let [first, sum] = [CLEAN, 0];
  for (const { firstBad, checksum } of findings) {
    if (firstBad !== CLEAN && (first === CLEAN || firstBad < first)) first = firstBad;
    sum = (Math.imul(sum, 31) + checksum) >>> 0;
  }
  return { firstBadTick: first === CLEAN ? 0 : baseTick + first, checksum: sum };
}

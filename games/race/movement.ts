import type { Bytes } from '../../protocol/crypto.js';
import type { Segment } from '../../protocol/envelope.js';
import type { Movement } from '../../protocol/game.js';
import type { Header, Vote } from '../../protocol/generated/wire.js';
import type { KernelSchedule } from './kernel-schedule.js';
import { batchFrom } from './kernels/encoded-batch.js';
import { CLEAN, type Batch, type Finding, type Kernel } from './kernels/kernel.js';
import { touch } from './physics/contact.js';
import { declaredAt, passageAt } from './physics/scene.js';
import { FIELDS, type Ship } from './physics/ship.js';
import { readWords, type WireSamples } from './samples.js';
import type { Surroundings } from './surroundings.js';

/** What a movement needs of its race. */
export interface MovementRules {
  readonly kernelSchedule: KernelSchedule;
  readonly surroundings?: Surroundings;
  spawn(mover: number): Ship;
  /** Runs a kernel synchronously. */
  run(kernel: Kernel, batch: Batch): Finding;
}

/** One ship's samples for one epoch, with their lead-in. */
export class RaceMovement implements Movement {
  private decoded: Batch | undefined;

  constructor(
    private readonly race: MovementRules,
    private readonly header: Header,
    /** The samples as they were signed. Backends decode them from here. */
    readonly samples: WireSamples,
    /** The tick of the samples' index 0. */
    readonly baseTick: number,
  ) {}

  /** The samples, decoded when first asked for. */
  get batch(): Batch {
    return (this.decoded ??= batchFrom(this.samples));
  }

  get ticks(): number {
    return this.samples.length - this.samples.lead;
  }

  get kernels(): readonly Kernel[] {
    return this.race.kernelSchedule.at(this.header.epoch);
  }

  get ruleset(): string {
    return this.kernels.map(({ name }) => name).join();
  }

  /** The last `length` samples, each with its push. */
  ships(length = this.samples.length): Ship[] {
    const { samples } = this;
    const { scene } = samples.limits;
    const ships: Ship[] = [];
    for (let i = samples.length - length; i < samples.length; i++) {
      const ship = samples.ship(i);
      if (scene) ship.push = declaredAt(scene, i);
      ships.push(ship);
    }
    return ships;
  }

  continues(before: RaceMovement | undefined): boolean {
    const { samples } = this;
    if (before) return samples.repeatsTailOf(before.samples);
    const spawn = this.race.spawn(this.header.author);
    return FIELDS.every((field, plane) => samples.at(plane, samples.lead - 1) === spawn[field]);
  }

  judge(): Vote {
    const findings = this.kernels.map((kernel) => this.race.run(kernel, this.batch));
    return voteFrom(this.baseTick, findings);
  }

  explain(tick: number): string {
    const { batch } = this;
    const index = tick - this.baseTick;
    // Later kernels read more fields, so their explanations are more specific.
    const kernel = this.kernels.findLast((one) => one.judge(batch).firstBad === index)!;
    return `${kernel.name}: ${kernel.explain(batch, index)}`;
  }

  contradiction(tick: number, state: Bytes): string | undefined {
    const claimed = readWords(state);
    for (let plane = 0; plane < FIELDS.length; plane++) {
      const signed = this.samples.at(plane, tick - this.baseTick);
      if (signed !== claimed[plane])
        return `its update claims ${FIELDS[plane]} = ${claimed[plane]}, and its segment for epoch ${this.header.epoch} has ${signed}`;
    }
    return undefined;
  }

  passesThrough(others: readonly Header[]): boolean {
    const { samples, baseTick, header } = this;
    const surroundings = this.race.surroundings!;
    const { radius, mass } = surroundings.hulls[header.author];
    const phantoms = others.map((other) => surroundings.phantom(other, header.author));
    for (let i = samples.lead; i < samples.length && phantoms.length > 0; i++) {
      const { px, py, pz, vx, vy, vz } = samples.pose(i - 1);
      const own = { px, py, pz, vx, vy, vz, radius, mass };
      if (phantoms.some((one) => touch(own, passageAt(one, baseTick + i), one.side))) return true;
    }
    return false;
  }
}

/** The movement in a segment of a match that is known to be a race. */
export function raceMovementIn({ movement }: Segment): RaceMovement {
  return movement as RaceMovement;
}

/** The only right vote, from the finding of each kernel in force. `baseTick` is that of index 0. */
export function voteFrom(baseTick: number, findings: readonly Finding[]): Vote {
  const bad = findings.map(({ firstBad }) => firstBad).filter((index) => index !== CLEAN);
  return {
    firstBadTick: bad.length > 0 ? baseTick + Math.min(...bad) : 0,
    checksum: findings.reduce((sum, { checksum }) => (Math.imul(sum, 31) + checksum) >>> 0, 0),
  };
}

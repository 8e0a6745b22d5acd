import type { Body, Push } from '../../games/race/physics/body.js';
import type { Vector } from '../../games/race/physics/vector.js';

/** Bodies, or their pushes, as one typed array for each field. */
export type Bodies = Record<keyof Body, Int32Array>;
export type Pushes = Record<keyof Push, Int32Array>;

/** What does not change as a world runs, in the integer units of games/race/physics/fixed.ts. */
export interface Space {
  bodies: number;
  gravity: Vector;
  drag: number;
  /** Half the arena's size. A body's centre stays its radius short of that. */
  walls: Vector;
  /** Q15. */
  restitution: number;
  /** Whether movable bodies touch each other. They always touch immovable ones, which never touch. */
  mutual: boolean;
  /** The first bodies are wells, and immovable: these are their pulls. */
  pulls: readonly number[];
}

/** The contacts of one tick, as two body numbers each, the lower first. Pairs come in any order. */
export type Pairs = Uint32Array;

/**
 * Colliding spheres, which stay in the memory of the device that steps them. Every world gives the
 * same bits as reference.ts. Calls must not overlap.
 */
export interface World {
  /** Where contacts are detected and where they are resolved, such as `gpu+simd`. */
  readonly name: string;
  /** Sets the bodies from `first` on. All must be set before the first step. */
  write(first: number, bodies: Bodies): void;
  step(ticks: number): Promise<void>;
  read(first: number, count: number): Promise<Bodies>;
  /** The pushes of the last tick. An immovable body's is zero. */
  pushes(first: number, count: number): Promise<Pushes>;
  /** The contacts of the last tick. */
  pairs(): Promise<Pairs>;
  close(): Promise<void>;
}

export interface Detector {
  /** The pairs are good until the next call. More than the limit is a CapabilityError. */
  detect(bodies: Bodies): Pairs;
}

export interface Resolver {
  /** Also flies the bodies, in place. The pushes are good until the next call. */
  resolve(bodies: Bodies, pairs: Pairs): Pushes;
}

export interface Stages extends Detector, Resolver {
  /** Room for the bodies. Any others will do, but may have to be copied in and out. */
  readonly bodies: Bodies;
  /** `detect` with no grid, to measure the grid against: the same loop, over every pair. */
  detectAllPairs(bodies: Bodies): Pairs;
}

// A mover, a referee and the trial run all play ticks by this one rule.
import { equals } from 'uint8arrays/equals';
import type { Bytes } from '../../protocol/crypto.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Other } from './contract.js';
import { isExhaustion, type Engine, type GameState, type GameStep } from './engine.js';

/** Where a playthrough begins. */
export interface Outset {
  player: number;
  /** The last tick that has been played. */
  tick: number;
  /** The tick at which the score last changed. */
  scoreTick: number;
}

/** One player's state, stepped tick by tick. Any method throws whatever the game does. */
export class Playthrough {
  readonly player: number;
  tick: number;
  score: number;
  scoreTick: number;
  /** The players that it has met since `meet`. */
  readonly met = new Set<Other>();
  private candidates: readonly Other[] = [];

  constructor(
    private readonly engine: Engine,
    public state: GameState,
    { player, tick, scoreTick }: Outset,
  ) {
    [this.player, this.tick, this.scoreTick] = [player, tick, scoreTick];
    this.score = engine.score(state);
  }

  /** Throws unless the bytes are just what saving their state gives, so that a state has one hash. */
  static from(engine: Engine, saved: Bytes, outset: Outset): Playthrough {
    const state = engine.restore(saved);
    try {
      const again = engine.save(state);
      if (equals(again, saved)) return new Playthrough(engine, state, outset);
      throw new Error(
        `saving what restore made of a saved state gives other bytes, from byte ${firstDifference(saved, again)}`,
      );
    } catch (error) {
      engine.free(state);
      throw error;
    }
  }

  /** Takes back the tick that it was playing from `saved`, and meets no new player in this epoch. */
  retreat(saved: Bytes, tick: number, cited: readonly Other[]): void {
    this.end();
    [this.state, this.tick] = [this.engine.restore(saved), tick];
    this.candidates = this.candidates.filter((other) => cited.includes(other));
    for (const other of this.met) if (!cited.includes(other)) this.met.delete(other);
  }

  /** Fixes whom it can meet in the epoch that begins. */
  meet(candidates: readonly Other[]): void {
    this.candidates = candidates;
    this.met.clear();
  }

  advance(input: Bytes, cheat?: GameStep): void {
    const { engine, player } = this;
    const tick = ++this.tick;
    const others = this.touching();
    if (others.length === 0 || !this.stepAmong(others, input, cheat))
      this.state = engine.step(this.state, input, { player, tick, others: [] }, cheat);
    const score = engine.score(this.state);
    if (score !== this.score) [this.score, this.scoreTick] = [score, tick];
  }

  /** A copy that can be played on apart. */
  fork(): Playthrough {
    const copy = new Playthrough(this.engine, this.engine.restore(this.save()), this);
    copy.meet(this.candidates);
    for (const other of this.met) copy.met.add(other);
    return copy;
  }

  save(): Bytes {
    return this.engine.save(this.state);
  }

  end(): void {
    this.engine.free(this.state);
  }

  /** Each is tested alone, so a replay with only the cited players meets the same ones. */
  private touching(): Other[] {
    const { engine, met } = this;
    return this.candidates.filter((other) => {
      const citable = met.has(other) || met.size < LIMITS.citations;
      const touches =
        citable &&
        this.tolerating([other], () => engine.touches(this.state, other, this.player, this.tick));
      if (touches) met.add(other);
      return touches;
    });
  }

  /** False, with the state put back, if the others' poses break the game. */
  private stepAmong(others: readonly Other[], input: Bytes, cheat?: GameStep): boolean {
    const { engine, player, tick } = this;
    const before = this.save();
    const sound = this.tolerating(others, () => {
      this.state = engine.step(this.state, input, { player, tick, others }, cheat);
      engine.pose(this.state);
      Playthrough.from(engine, this.save(), this).end();
      return true;
    });
    if (sound) return true;
    this.end();
    this.state = engine.restore(before);
    return false;
  }

  /** Another player can sign any pose. If the game throws on it, that player is met no more in this epoch. */
  private tolerating(others: readonly Other[], run: () => boolean): boolean {
    try {
      return run();
    } catch (error) {
      if (isExhaustion(error)) throw error;
      this.candidates = this.candidates.filter((other) => !others.includes(other));
      this.engine.recover();
      return false;
    }
  }
}

/** The index of the first byte that differs, or that one of them lacks. */
export function firstDifference(a: Bytes, b: Bytes): number {
  const index = a.findIndex((byte, i) => byte !== b[i]);
  return index < 0 ? a.length : index;
}

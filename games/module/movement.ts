import { equals } from 'uint8arrays/equals';
import { reasonOf } from '../../io/reason.js';
import type { Bytes, Crypto } from '../../protocol/crypto.js';
import type { Claim, Fault, Judgement, Movement, Vote } from '../../protocol/game.js';
import type { Header } from '../../protocol/generated/wire.js';
import type { Recent } from '../recent.js';
import type { CheckedEngine } from './checked-engine.js';
import type { Other, Point } from './contract.js';
import { positionIn, unpackInputs } from './encoding.js';
import { isExhaustion } from './engine.js';
import type { Body } from './generated/module.js';
import { firstDifference } from './playthrough.js';
import { CHECKPOINT_BYTES, checkpointTicks, replay, type Replayed } from './replay.js';
import type { PackedScript, Shaded } from './shader.js';
import { hashOfState } from './states.js';

const UNDECIDED: Judgement = { firstBadTick: 0, checksum: 0, undecided: true };
const LONGEST_REMARK = 200;

/** What a movement needs of its game. */
export interface MovementRules {
  readonly crypto: Crypto;
  readonly engine: CheckedEngine;
  readonly recent: Recent;
  /** As its first segment must hold it. */
  startOf(mover: number): Bytes;
  otherIn(header: Header): Other | undefined;
}

export interface MovementParts {
  game: MovementRules;
  header: Header;
  firstTick: number;
  ticks: number;
  body: Body;
  cited: readonly Other[];
}

/** One tick of a replay. */
export interface Frame {
  position: Point;
  /** As an update holds it. */
  state: Bytes;
}

/** One player's epoch in a game from a module. */
export class ModuleMovement implements Movement {
  readonly ruleset = 'module';
  readonly ticks: number;
  /** Set once a throw has made the game need loading again, so that it does not twice. */
  private thrown?: Replayed;

  constructor(
    readonly parts: MovementParts,
    private readonly start = parts.game.engine.states.savedIn(parts.body.start),
  ) {
    this.ticks = parts.ticks;
  }

  get lacksSnapshot(): boolean {
    return this.start === undefined;
  }

  /** Where its header says that it ends. */
  get claimedPosition(): Point {
    return positionIn(this.parts.header.pose);
  }

  /** Each tick, as far as a replay goes. */
  get frames(): readonly Frame[] {
    const { engine, recent } = this.parts.game;
    if (!this.start || engine.reloading) return [];
    return recent.of(this, () => {
      const frames: Frame[] = [];
      this.replay((playthrough) => {
        const position = engine.position(playthrough.state);
        frames.push({ position, state: engine.states.inUpdate(playthrough.save(), position) });
      });
      return frames;
    });
  }

  /** For a shader, in a game whose states travel whole. */
  get script(): PackedScript {
    const { header, firstTick, ticks, body, cited } = this.parts;
    const { start, inputs, scoreTick } = body;
    const outset = { player: header.author, tick: firstTick - 1, scoreTick };
    return { ticks, start, inputs, others: cited, ...outset };
  }

  withSnapshot(snapshot: Bytes): ModuleMovement | undefined {
    const { game, body } = this.parts;
    const { states } = game.engine;
    const fits =
      this.lacksSnapshot &&
      snapshot.length <= states.mostBytes &&
      equals(states.inSegment(snapshot), body.start);
    return fits ? new ModuleMovement(this.parts, snapshot) : undefined;
  }

  continues(before: ModuleMovement | undefined): boolean {
    const { game, header, body } = this.parts;
    const from = before?.parts.body.end ?? game.startOf(header.author);
    return equals(body.start, from) && body.scoreTick === (before?.parts.header.scoreTick ?? 0);
  }

  /** A violation is found twice, or not at all. */
  judge(): Judgement {
    const { engine } = this.parts.game;
    if (!this.start || (engine.reloading && !this.thrown)) return UNDECIDED;
    const first = this.judgeOnce();
    if (engine.reloading) return first.threw ? first : UNDECIDED;
    if (first.firstBadTick === 0) return first;
    const { firstBadTick, checksum } = this.judgeOnce();
    return firstBadTick === first.firstBadTick && checksum === first.checksum ? first : UNDECIDED;
  }

  /** The clean vote, if the states that a shader gave bear out all that the segment claims. */
  passedBy({ saved, scoreTick }: Shaded): Vote | undefined {
    const { game, header, ticks, body } = this.parts;
    if (!equals(saved.get(ticks)!, body.end)) return undefined;
    const { vote, note } = this.tally();
    for (const [played, state] of saved) note(played, () => state);
    if (vote.firstBadTick > 0 || !game.engine.claimOf(body.start)) return undefined;
    const claim = game.engine.claimOf(body.end);
    return claim && sameClaim({ ...claim, scoreTick }, header) ? vote : undefined;
  }

  explain(): Fault {
    const { game, header, body } = this.parts;
    const replayed = this.replay(() => undefined);
    if ('thrown' in replayed) {
      const reason = remark(reasonOf(replayed.thrown));
      return { claim: `its segment makes the game throw at tick ${replayed.tick}: ${reason}` };
    }
    const legal = positionIn(replayed.claim.pose);
    const metres = Math.hypot(...legal.map((value, axis) => value - this.claimedPosition[axis]));
    const differences = [
      metres > 0
        ? `it has left the rules, and ends the epoch ${spellMetres(metres)} from where the signed inputs take it`
        : 'its state is not what the signed inputs give',
      header.score !== replayed.claim.score &&
        `it claims a score of ${header.score}, and they give ${replayed.claim.score}`,
      this.inOwnTerms(game.engine.states.savedIn(body.end), replayed.end),
    ];
    return { claim: differences.filter(Boolean).join('; ') };
  }

  stateAt(tick: number): Bytes | undefined {
    return this.frames.at(tick - this.parts.firstTick)?.state;
  }

  contrast(tick: number, state: Bytes): string {
    const due = this.stateAt(tick)!;
    const said = `its update differs from its segment for epoch ${this.parts.header.epoch}`;
    if (this.parts.game.engine.states.large) return `${said}, in its position`;
    const terms = this.inOwnTerms(state, due);
    return `${said}, in byte ${firstDifference(due, state)} of its state${terms ? `; ${terms}` : ''}`;
  }

  passesThrough(headers: readonly Header[]): boolean {
    const { game, cited } = this.parts;
    const { engine } = game;
    const near = headers
      .flatMap((header) => game.otherIn(header) ?? [])
      .filter(({ position }) => {
        const away = position.map((value, axis) => value - this.claimedPosition[axis]);
        return Math.hypot(...away) <= engine.module.meeting!.range;
      });
    if (near.length === 0 || !this.start || engine.reloading) return false;
    let met = false;
    const others = [...cited, ...near].sort((a, b) => a.player - b.player);
    this.replay((playthrough) => (met ||= near.some((one) => playthrough.met.has(one))), others);
    return met;
  }

  /** `note` is told of the ticks in order, and adds those that count to the vote. */
  private tally(): { vote: Vote; note: (played: number, save: () => Bytes) => void } {
    const { game, firstTick, ticks, body } = this.parts;
    const marked = checkpointTicks(ticks, game.engine.tickRate);
    const vote = { firstBadTick: 0, checksum: 0 };
    const note = (played: number, save: () => Bytes): void => {
      const at = CHECKPOINT_BYTES * marked.indexOf(played);
      // The middle has no checkpoint to betray its state, even in the shortest epoch that has one.
      if (at < 0 && played !== ticks >> 1) return;
      const digest = hashOfState(game.crypto, save());
      for (const byte of digest) vote.checksum = (Math.imul(vote.checksum, 31) + byte) >>> 0;
      const claimed = body.checkpoints.subarray(at, at + CHECKPOINT_BYTES);
      if (at >= 0 && !equals(claimed, digest.subarray(0, CHECKPOINT_BYTES)))
        vote.firstBadTick ||= firstTick + played - 1;
    };
    return { vote, note };
  }

  private judgeOnce(): Judgement {
    const { game, header, firstTick, ticks, body } = this.parts;
    const { states } = game.engine;
    const { vote, note } = this.tally();
    const replayed = this.replay((playthrough, played) => note(played, () => playthrough.save()));
    if ('thrown' in replayed)
      return replayed.doubtful || isExhaustion(replayed.thrown)
        ? UNDECIDED
        : { firstBadTick: replayed.tick, checksum: 0, threw: true };
    const { end, claim } = replayed;
    if (!equals(states.inSegment(end), body.end) || !sameClaim(claim, header))
      vote.firstBadTick ||= firstTick + ticks - 1;
    return vote.firstBadTick === 0 && states.large ? { ...vote, snapshot: end } : vote;
  }

  private replay(after: Parameters<typeof replay>[2], others = this.parts.cited): Replayed {
    const { game, header, firstTick, ticks, body } = this.parts;
    if (this.thrown) return this.thrown;
    const outset = { player: header.author, tick: firstTick - 1, scoreTick: body.scoreTick };
    const inputs = unpackInputs(body.inputs, ticks)!;
    const { engine } = game;
    const { reloads } = engine;
    const replayed = replay(engine, { start: this.start!, inputs, others, ...outset }, after);
    if (!('thrown' in replayed)) return replayed;
    // A game that a pose had broken may throw on anything.
    if (engine.reloading) return { ...replayed, doubtful: true };
    engine.recover();
    if (engine.reloads !== reloads && others === this.parts.cited) this.thrown = replayed;
    return replayed;
  }

  /** The claimed state is a cheater's, so the game may make nothing of it. */
  private inOwnTerms(claimed: Bytes | undefined, legal: Bytes): string | undefined {
    const { engine } = this.parts.game;
    if (!claimed || !engine.module.explain || equals(claimed, legal)) return undefined;
    try {
      const said = engine.reading(claimed, (theirs) =>
        engine.reading(legal, (due) => engine.module.explain!(theirs, due)),
      );
      return typeof said === 'string' ? remark(said) : undefined;
    } catch {
      engine.recover();
      return undefined;
    }
  }
}

function sameClaim(a: Claim, b: Claim): boolean {
  return equals(a.pose, b.pose) && a.score === b.score && a.scoreTick === b.scoreTick;
}

function spellMetres(metres: number): string {
  return `${metres < 0.1 ? Number(metres.toPrecision(2)) : metres.toFixed(2)} m`;
}

/** A game's own words may quote what a cheater sent. */
function remark(text: string): string {
  return text.slice(0, LONGEST_REMARK);
}

import { concat } from 'uint8arrays/concat';
import { InputError } from '../../io/input-error.js';
import type { Mover, MoverContext, PlayedEpoch, Stored } from '../../peer/mover.js';
import { NO_BYTES, words, type Bytes } from '../../protocol/crypto.js';
import { Envelope } from '../../protocol/envelope.js';
import type { Claim } from '../../protocol/game.js';
import { Header, Segment } from '../../protocol/generated/wire.js';
import type { Other } from './contract.js';
import { packInputs, unpackInputs } from './encoding.js';
import { isExhaustion, type GameState } from './engine.js';
import type { ModuleMatch } from './game.js';
import { Body } from './generated/module.js';
import type { ModuleMovement } from './movement.js';
import { Playthrough } from './playthrough.js';
import { CHECKPOINT_BYTES, checkpointTicks } from './replay.js';
import { checkStretch, type Stretch } from './self-check.js';
import { hashOfState } from './states.js';

/** Who plays a mover's ticks. */
export interface Player {
  /** Without this, the mover waits to be given each input through `play`. */
  input?: (state: GameState, tick: number) => Bytes;
  advance: (playthrough: Playthrough, input: Bytes) => void;
  /** Whether it played the epoch by the rules, so that a replay which differs shows a fault in the game. */
  vouchesFor: (epoch: number) => boolean;
}

export const HONEST_PLAYER: Player = {
  advance: (playthrough, input) => playthrough.advance(input),
  vouchesFor: () => true,
};

/** An epoch that has been begun, and is not yet signed. */
interface Unsigned extends Stretch {
  /** Those that it can meet. They are fixed at its first tick, since a replay has all from the start. */
  envelopes: Map<Other, Envelope>;
  cited: Envelope[];
  /** For each tick, as an update holds it. */
  shown: Bytes[];
  /** Set by its last tick. */
  claim?: Claim;
}

/** A peer's own player in a game from a module. Its methods throw an InputError if the game fails. */
export class ModuleMover implements Mover {
  playedTick: number;
  private readonly playthrough: Playthrough;
  private readonly epochs = new Map<number, Unsigned>();
  private readonly citable: NonNullable<MoverContext['citable']>;
  private saved: Bytes;
  private lastShown = NO_BYTES;
  private reloads: number;

  constructor(
    private readonly match: ModuleMatch,
    private readonly self: number,
    private readonly player: Player,
    { last, snapshot, citable = () => [], stored }: MoverContext = {},
  ) {
    const { game } = match;
    const { engine } = game;
    const before = (last?.movement as ModuleMovement | undefined)?.parts;
    const tick = before ? before.firstTick + before.ticks - 1 : match.startTickOf(self);
    const outset = { player: self, tick, scoreTick: before?.header.scoreTick ?? 0 };
    this.playedTick = tick;
    this.citable = citable;
    this.reloads = engine.reloads;
    this.saved = before
      ? (engine.states.savedIn(before.body.end) ?? snapshot!)
      : game.spawnOf(self);
    // The first state is a second spawn, so that its first segment shows whether two are alike.
    this.playthrough = engine.attempt(
      `starting player ${self}`,
      () => new Playthrough(engine, before ? engine.restore(this.saved) : game.spawn(self), outset),
    );
    if (stored) this.restore(stored);
  }

  get state(): GameState {
    return this.playthrough.state;
  }

  /** A game loop may run ahead of the peer. */
  get steppedTick(): number {
    return this.playthrough.tick;
  }

  get readyTick(): number {
    return this.player.input ? Infinity : this.steppedTick;
  }

  get unsigned(): Stored {
    const epochs = [...this.epochs.values()];
    const citations = epochs.flatMap(({ cited }) => cited.map(({ header }) => header));
    const inputs = packInputs(epochs.flatMap(({ inputs }) => inputs));
    // Citations are stored first: after a crash between the two, extra citations do no harm.
    return new Map([
      ['cited', new Uint8Array(Segment.encode({ citations }))],
      ['inputs', concat([words(epochs.at(0)?.tick ?? this.steppedTick), inputs])],
    ]);
  }

  advanceTo(tick: number): void {
    const { engine } = this.match.game;
    while (this.steppedTick < tick) {
      const next = this.steppedTick + 1;
      this.play(
        engine.attempt(`its bot, at tick ${next}`, () => this.player.input!(this.state, next)),
      );
    }
    this.playedTick = Math.max(this.playedTick, tick);
  }

  /** Steps the next tick. */
  play(input: Bytes): void {
    this.playAmong(input, this.citable);
  }

  stateAt(tick: number): Bytes {
    const unsigned = this.epochs.get(this.match.schedule.epochOf(tick));
    // The last tick of a segment may be asked for once that is signed.
    if (!unsigned) return this.lastShown;
    return unsigned.shown[tick - unsigned.tick - 1];
  }

  close(epoch: number): PlayedEpoch {
    const { crypto, rules, game } = this.match;
    const { states } = game.engine;
    const unsigned = this.epochs.get(epoch)!;
    const { start, scoreTick, inputs, saved, shown, cited, claim } = unsigned;
    this.epochs.delete(epoch);
    this.lastShown = shown.at(-1)!;
    const end = saved.at(-1)!;
    const checkpoints = checkpointTicks(inputs.length, rules.tickRate).map((played) =>
      hashOfState(crypto, saved[played - 1]).subarray(0, CHECKPOINT_BYTES),
    );
    const body = Body.encode({
      start: states.inSegment(start),
      scoreTick,
      inputs: packInputs(inputs),
      checkpoints: concat(checkpoints),
      end: states.inSegment(end),
    });
    const played = { body, cited, claim: claim!, snapshot: states.large ? end : undefined };
    if (this.player.vouchesFor(epoch)) this.check(epoch, unsigned, played);
    return played;
  }

  /** Plays the epoch again to find the first tick that differs, and then judges it as a referee will. */
  private check(epoch: number, unsigned: Unsigned, { body, cited, claim }: PlayedEpoch): void {
    const { game } = this.match;
    checkStretch(game.engine, unsigned);
    const fields = { author: this.self, epoch, firstEpoch: this.match.firstEpochOf(this.self) };
    const header = Header.decode(Header.encode({ ...fields, ...claim }));
    const movement = game.decode(
      header,
      body,
      cited.map(({ fields }) => fields),
    )!;
    const { firstBadTick } = (movement.withSnapshot(unsigned.start) ?? movement).judge();
    if (firstBadTick === 0) return;
    throw new InputError(
      { source: game.engine.game.source },
      `a referee would find player ${this.self} at fault by tick ${firstBadTick}; only step may change a state`,
    );
  }

  private playAmong(input: Bytes, citable: ModuleMover['citable']): void {
    const { game, schedule } = this.match;
    const { engine } = game;
    const tick = this.steppedTick + 1;
    const epoch = schedule.epochOf(tick);
    engine.attempt(`playing player ${this.self} at tick ${tick}`, () => {
      if (engine.reloads !== this.reloads) this.takeUpAgain();
      const { playthrough } = this;
      const unsigned = this.epochs.get(epoch) ?? this.begin(epoch, citable);
      this.advance(input, unsigned);
      if (engine.reloading) this.takeUpAgain();
      const { state, score, scoreTick, met } = playthrough;
      this.saved = playthrough.save();
      unsigned.inputs.push(input);
      unsigned.saved.push(this.saved);
      unsigned.shown.push(engine.states.inUpdate(this.saved, engine.position(state)));
      if (met.size > unsigned.cited.length)
        unsigned.cited = [...unsigned.envelopes].flatMap(([other, one]) =>
          met.has(other) ? one : [],
        );
      if (unsigned.inputs.length === this.match.ticksDueIn(this.self, epoch))
        unsigned.claim = { pose: engine.pose(state), score, scoreTick };
    });
  }

  /** A referee cannot judge a segment that exhausts it, so a pose that does so must not be cited. */
  private advance(input: Bytes, unsigned: Unsigned): void {
    const { player, playthrough } = this;
    const [tick, cited] = [
      playthrough.tick,
      unsigned.others.filter((one) => playthrough.met.has(one)),
    ];
    try {
      player.advance(playthrough, input);
    } catch (error) {
      if (!isExhaustion(error) || cited.length === unsigned.others.length) throw error;
      this.match.game.engine.recover();
      playthrough.retreat(this.saved, tick, (unsigned.others = cited));
      player.advance(playthrough, input);
    }
  }

  private begin(epoch: number, citable: ModuleMover['citable']): Unsigned {
    const { game } = this.match;
    const held = game.citationLag === undefined ? [] : citable(epoch - game.citationLag);
    const envelopes = new Map<Other, Envelope>();
    for (const envelope of held) {
      const other = game.otherIn(envelope.fields);
      if (other) envelopes.set(other, envelope);
    }
    const { player, tick, scoreTick } = this.playthrough;
    const others = [...envelopes.keys()];
    const outset = { player, tick, scoreTick, start: this.saved, others, envelopes };
    const unsigned = { cited: [], inputs: [], saved: [], shown: [], ...outset };
    this.playthrough.meet(others);
    this.epochs.set(epoch, unsigned);
    return unsigned;
  }

  /** The game has been loaded again, after another's segment made it throw. */
  private takeUpAgain(): void {
    const { engine } = this.match.game;
    if (engine.reloading) {
      const problem = 'a segment made it throw, and it has not played as before since';
      throw new InputError({ source: engine.game.source }, problem);
    }
    this.reloads = engine.reloads;
    this.playthrough.state = engine.restore(this.saved);
  }

  private restore(stored: Stored): void {
    const { match } = this;
    const packed = stored.get('inputs');
    if (!packed) return;
    const storedFrom = new DataView(packed.buffer, packed.byteOffset).getUint32(0, true);
    const inputs = unpackInputs(packed.subarray(4), Infinity)!.slice(this.steppedTick - storedFrom);
    const { citations } = Segment.decode(stored.get('cited') ?? NO_BYTES);
    const cited = citations.flatMap((header) => Envelope.read(match, { header }) ?? []);
    const citable = (epoch: number): Envelope[] => cited.filter((one) => one.epoch === epoch);
    for (const input of inputs) this.playAmong(input, citable);
    this.playedTick = this.steppedTick;
  }
}

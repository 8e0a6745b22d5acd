// A game from a module, as the protocol's Game.
import { equals } from 'uint8arrays/equals';
import { InputError } from '../../io/input-error.js';
import { tryDecode } from '../../protocol/codec.js';
import { draws, purposeTag, words, type Bytes, type Crypto } from '../../protocol/crypto.js';
import type { GameTerms, Judge, Position } from '../../protocol/game.js';
import type { GameId, Header } from '../../protocol/generated/wire.js';
import { LIMITS, ProtocolError, within } from '../../protocol/limits.js';
import type { Match } from '../../protocol/match.js';
import type { Device, JudgedGame, ShaderTest } from '../device.js';
import { Recent } from '../recent.js';
import { CheckedEngine } from './checked-engine.js';
import type { Other } from './contract.js';
import { inUnits, otherFrom, packInputs, readPose, unpackInputs } from './encoding.js';
import type { GameState } from './engine.js';
import { Body, Options } from './generated/module.js';
import { judgeModule } from './judge.js';
import type { LoadedGame } from './loaded.js';
import { ModuleMovement } from './movement.js';
import { CHECKPOINT_BYTES, checkpointTicks } from './replay.js';
import { compareShader } from './shader-check.js';
import { FINGERPRINTED, playTrial } from './trial.js';

const SPAWN_TAG = purposeTag('spawn');

export type ModuleMatch = Match<ModuleGame>;

/** The charter names a game that is not here, or that plays otherwise than the one which is. */
export class MissingGameError extends Error {
  constructor(readonly wanted: GameId) {
    super(`the game ${wanted.name}, version ${wanted.version}, is needed`);
  }
}

/** For a charter's rules. It runs the game's trial. Throws an InputError. */
export function moduleIdOf(
  crypto: Crypto,
  game: LoadedGame,
  chosen: { options?: unknown; tickRate: number; contactLag: number },
): GameId {
  const json = game.options(chosen.options);
  const { name, version, meeting } = game.module;
  const { fingerprint } = CheckedEngine.of(crypto, game, json, chosen.tickRate);
  const options = Options.encode({ json, contactLag: meeting ? chosen.contactLag : 0 });
  return { name, version, fingerprint, options: new Uint8Array(options) };
}

export class ModuleGame implements JudgedGame {
  readonly scored: boolean;
  readonly citationLag?: number;
  readonly crypto: Crypto;
  readonly kernels = undefined;
  readonly engine: CheckedEngine;
  readonly recent = new Recent();
  /** Kept, so that a game which is being loaded again is not asked. */
  private readonly starts = new Map<number, { state: Bytes; position: Position }>();

  /** Throws a ProtocolError, or a MissingGameError unless `game` is the charter's. */
  constructor(
    private readonly terms: GameTerms,
    game: LoadedGame,
  ) {
    const { crypto, rules } = terms;
    const id = rules.game!;
    const { name, version, meeting } = game.module;
    const options = tryDecode(Options, id.options);
    if (!options) throw new ProtocolError("the game's options are malformed");
    if (name !== id.name || version !== id.version || !meeting !== !options.contactLag)
      throw new MissingGameError(id);
    if (meeting) within('contact lag', options.contactLag, 1, LIMITS.citationLag);
    this.engine = CheckedEngine.of(
      crypto,
      game,
      checkedOptions(game, options.json),
      rules.tickRate,
    );
    if (!equals(this.engine.fingerprint, id.fingerprint)) throw new MissingGameError(id);
    this.crypto = crypto;
    this.scored = game.module.score !== undefined;
    this.citationLag = meeting && options.contactLag;
  }

  get testShader(): ShaderTest | undefined {
    const { crypto, engine } = this;
    if (!engine.shader) return undefined;
    return async (device) => {
      const stretches = [...playTrial(crypto, engine, FINGERPRINTED)].map(([stretch]) => stretch);
      await compareShader(engine, device, stretches);
    };
  }

  judgeOn(device: Device): Judge {
    return judgeModule(this.engine, device);
  }

  isState(bytes: Bytes): boolean {
    return this.engine.states.fitsUpdate(bytes);
  }

  lastTick(): number {
    return this.terms.rules.ticks;
  }

  decode(header: Header, bytes: Bytes, citations: readonly Header[]): ModuleMovement | undefined {
    const { schedule, rules } = this.terms;
    const ticks = schedule.ticksIn(header.epoch, rules.ticks);
    const body = tryDecode(Body, bytes);
    const inputs = body && unpackInputs(body.inputs, ticks);
    const cited = citations.flatMap((other) => this.otherIn(other) ?? []);
    const sound =
      inputs?.length === ticks &&
      cited.length === citations.length &&
      readPose(header.pose) &&
      [body!.start, body!.end].every((state) => this.engine.states.fitsSegment(state)) &&
      body!.checkpoints.length ===
        CHECKPOINT_BYTES * checkpointTicks(ticks, rules.tickRate).length &&
      equals(Body.encode({ ...body, inputs: packInputs(inputs) }), bytes);
    if (!sound) return undefined;
    const firstTick = schedule.firstTick(header.epoch);
    const movement = new ModuleMovement({
      game: this,
      header,
      firstTick,
      ticks,
      body: body!,
      cited,
    });
    // Anyone can make the first snapshot.
    const first = header.epoch === header.firstEpoch;
    const spawned = first && movement.lacksSnapshot && !this.engine.reloading;
    return (spawned && movement.withSnapshot(this.spawnOf(header.author))) || movement;
  }

  positionOf(mover: number, header?: Header): Position | undefined {
    if (header) return readPose(header.pose)?.position;
    return this.outsetOf(mover).position;
  }

  startOf(mover: number): Bytes {
    return this.outsetOf(mover).state;
  }

  /** Throws an InputError, as does `spawnOf`. */
  spawn(mover: number): GameState {
    const random = draws(this.crypto, SPAWN_TAG, this.terms.id, words(mover));
    return this.engine.attempt(`spawning player ${mover}`, () => this.engine.spawn(mover, random));
  }

  /** As saved bytes. */
  spawnOf(mover: number): Bytes {
    return this.readSpawn(mover, (state) => this.engine.save(state));
  }

  /** A header's author as the game sees it. Undefined if its pose is malformed. */
  otherIn({ author, epoch, pose }: Header): Other | undefined {
    return otherFrom(author, this.terms.schedule.endTick(epoch), pose);
  }

  private outsetOf(mover: number): { state: Bytes; position: Position } {
    const { starts, engine } = this;
    const read = (state: GameState): { state: Bytes; position: Position } => ({
      state: engine.states.inSegment(engine.save(state)),
      position: inUnits(engine.position(state)),
    });
    if (!starts.has(mover)) starts.set(mover, this.readSpawn(mover, read));
    return starts.get(mover)!;
  }

  private readSpawn<T>(mover: number, read: (state: GameState) => T): T {
    const state = this.spawn(mover);
    try {
      return this.engine.attempt(`spawning player ${mover}`, () => read(state));
    } finally {
      this.engine.free(state);
    }
  }
}

/** A proof's charter is anybody's, so its options are held to the game's own. */
function checkedOptions(game: LoadedGame, json: string): string {
  try {
    if (game.options(JSON.parse(json)) === json) return json;
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof InputError)) throw error;
  }
  throw new ProtocolError("the charter's options are not this game's");
}

// A game's module under `attach`.
import { z } from 'zod';
import { GAME_LIMITS, type Point } from '../games/module/contract.js';
import { positionIn } from '../games/module/encoding.js';
import type { GameState, GameStep } from '../games/module/engine.js';
import { moduleIdOf, type ModuleMatch } from '../games/module/game.js';
import { LoadedGame } from '../games/module/loaded.js';
import type { ModuleMovement } from '../games/module/movement.js';
import { ModuleMover, type Player } from '../games/module/mover.js';
import { namesModule } from '../games/open.js';
import { DEFAULT_CONTACT_LAG } from '../games/settings.js';
import { parseUserValue } from '../games/user-value.js';
import { InputError } from '../io/input-error.js';
import { unknown } from '../io/suggest.js';
import { keys } from '../io/values.js';
import { systemCrypto } from '../net/crypto.js';
import type { MoverContext } from '../peer/mover.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import type { JoinableGame, OwnGame, OwnPlayer, Tell } from './own-game.js';

const inputOptions = keys({ cheat: z.string('this takes a name').optional() });

/** Throws an InputError. */
export async function loadModule(
  given: object,
): Promise<JoinableGame & { code: { game: LoadedGame } }> {
  if (typeof given === 'string') {
    const problem = "this takes 'race', or the default export of a game's module";
    throw new InputError({ source: 'game' }, problem);
  }
  const game = await LoadedGame.of(given, 'game').ready();
  return {
    code: { game },
    // A bundled game would otherwise stand in for the one that was given.
    isIn: ({ rules }) => namesModule(rules.game!) && rules.game!.name === game.module.name,
    join: (match, self) => new ModulePlayer(match as ModuleMatch, self),
  };
}

/** Loads the game, and runs its trial. Throws an InputError. */
export async function moduleGame(
  given: object,
  { options, tickRate }: { options?: object; tickRate: number },
  players: number,
): Promise<OwnGame> {
  const played = await loadModule(given);
  const { game } = played.code;
  const id = moduleIdOf(systemCrypto, game, { options, tickRate, contactLag: DEFAULT_CONTACT_LAG });
  return {
    ...played,
    id,
    data: Array<Bytes>(players).fill(NO_BYTES),
    compared: {
      'another game, or version of it,': [id.name, id.version],
      'other options for the game': [...id.options],
      'another build of the game, which plays otherwise,': [...id.fingerprint],
    },
  };
}

class ModulePlayer implements OwnPlayer {
  readonly handedBy = 'input';
  private mover!: ModuleMover;
  /** Plays the tick in hand, in place of `step`. */
  private cheat?: GameStep;
  private readonly cheatedIn = new Set<number>();

  constructor(
    private readonly match: ModuleMatch,
    private readonly self: number,
  ) {}

  readonly moverFor = (context: MoverContext): ModuleMover => {
    const player: Player = {
      advance: (playthrough, input) => playthrough.advance(input, this.cheat),
      vouchesFor: (epoch) => !this.cheatedIn.delete(epoch),
    };
    return (this.mover = new ModuleMover(this.match, this.self, player, context));
  };

  get lastTick(): number {
    return this.mover.steppedTick;
  }

  get state(): GameState {
    return this.mover.state;
  }

  get reloading(): Promise<void> | undefined {
    return this.match.game.engine.reloading;
  }

  accept(input: unknown, source: string, options?: unknown): () => void {
    const refuse = (problem: string): never => {
      throw new InputError({ source }, problem);
    };
    if (!(input instanceof Uint8Array) || input.length > GAME_LIMITS.input)
      return refuse(`an input is a Uint8Array of up to ${GAME_LIMITS.input} bytes`);
    const name =
      options === undefined ? undefined : parseUserValue(inputOptions, options, source).cheat;
    const { cheats = {} } = this.match.game.engine.module;
    if (name !== undefined && !Object.hasOwn(cheats, name))
      refuse(unknown('cheat', name, Object.keys(cheats)));
    return () => {
      this.cheat = name === undefined ? undefined : cheats[name];
      if (this.cheat) this.cheatedIn.add(this.match.schedule.epochOf(this.lastTick + 1));
      this.mover.play(new Uint8Array(input));
    };
  }

  seeUpdate(tick: number, shown: Bytes, tell: Tell): void {
    const saved = this.match.game.engine.states.savedIn(shown);
    if (saved) this.seeState(tick, saved, tell);
    else tell(tick, { state: undefined, position: positionIn(shown) });
  }

  seeSegment(segment: Segment, everyTick: boolean, tell: Tell): void {
    const movement = segment.movement as ModuleMovement;
    const { firstTick, ticks, body } = movement.parts;
    if (everyTick)
      movement.frames
        .slice(0, ticks - 1)
        .forEach(({ state }, i) => this.seeUpdate(firstTick + i, state, tell));
    const [lastTick, end] = [
      firstTick + ticks - 1,
      this.match.game.engine.states.savedIn(body.end),
    ];
    if (end) this.seeState(lastTick, end, tell);
    else tell(lastTick, { state: undefined, position: movement.claimedPosition });
  }

  /** Another player can sign any bytes. Those that the game cannot restore are not shown. */
  private seeState(tick: number, saved: Bytes, tell: Tell): void {
    const { engine } = this.match.game;
    if (engine.reloading) return;
    let seen: { state: GameState; position?: Point } | undefined;
    try {
      seen = { state: engine.restore(saved) };
      seen.position = engine.position(seen.state);
    } catch {
      engine.recover();
    }
    try {
      if (seen?.position) tell(tick, seen);
    } finally {
      if (seen) engine.free(seen.state);
    }
  }
}

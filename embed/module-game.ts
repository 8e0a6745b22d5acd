// A game's module under `attach`.
import { GAME_LIMITS, type Point } from '../games/module/contract.js';
import { positionIn } from '../games/module/encoding.js';
import type { GameState } from '../games/module/engine.js';
import { moduleIdOf, type ModuleMatch } from '../games/module/game.js';
import { LoadedGame } from '../games/module/loaded.js';
import type { ModuleMovement } from '../games/module/movement.js';
import { HONEST_PLAYER, ModuleMover } from '../games/module/mover.js';
import { DEFAULT_CONTACT_LAG } from '../games/settings.js';
import { InputError } from '../io/input-error.js';
import { nodeCrypto } from '../net/crypto.js';
import type { MoverContext } from '../peer/mover.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import type { OwnGame, OwnPlayer, Tell } from './own-game.js';

/** Loads the game, and runs its trial. Throws an InputError. */
export async function moduleGame(
  given: object,
  { options, tickRate }: { options?: object; tickRate: number },
  players: number,
): Promise<OwnGame> {
  const game = await LoadedGame.of(given, 'game').ready();
  const id = moduleIdOf(nodeCrypto, game, { options, tickRate, contactLag: DEFAULT_CONTACT_LAG });
  return {
    id,
    data: Array<Bytes>(players).fill(NO_BYTES),
    code: { game },
    compared: {
      'another game, or version of it,': [id.name, id.version],
      'other options for the game': [...id.options],
      'another build of the game, which plays otherwise,': [...id.fingerprint],
    },
    join: (match, self) => new ModulePlayer(match as ModuleMatch, self),
  };
}

class ModulePlayer implements OwnPlayer {
  private mover!: ModuleMover;

  constructor(
    private readonly match: ModuleMatch,
    private readonly self: number,
  ) {}

  readonly moverFor = (context: MoverContext): ModuleMover =>
    (this.mover = new ModuleMover(this.match, this.self, HONEST_PLAYER, context));

  get lastTick(): number {
    return this.mover.steppedTick;
  }

  get state(): GameState {
    return this.mover.state;
  }

  get reloading(): Promise<void> | undefined {
    return this.match.game.engine.reloading;
  }

  accept(input: unknown, source: string): () => void {
    if (input instanceof Uint8Array && input.length <= GAME_LIMITS.input)
      return () => this.mover.play(new Uint8Array(input));
    throw new InputError(
      { source },
      `an input is a Uint8Array of up to ${GAME_LIMITS.input} bytes`,
    );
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

import type { Bytes, Crypto } from '../../protocol/crypto.js';
import type { Claim } from '../../protocol/game.js';
import { Engine, type GameState } from './engine.js';
import type { LoadedGame } from './loaded.js';
import { Playthrough } from './playthrough.js';
import { checkStretch, type Stretch } from './self-check.js';
import { GameShader } from './shader.js';
import { largeStates, SMALL_STATES, type States } from './states.js';
import { fingerprintOf } from './trial.js';

const engines = new WeakMap<LoadedGame, CheckedEngine>();

/** An engine that has passed its trial run, and is tried again after a throw. */
export class CheckedEngine extends Engine {
  readonly fingerprint: Bytes;
  readonly states: States;
  /** How often the game has been loaded again. A state from before that is of no use. */
  reloads = 0;
  /** Set while it is being loaded again, and for good if that did not mend it. */
  reloading?: Promise<void>;
  private readonly sample: Stretch;
  private knownShader?: GameShader;

  private constructor(crypto: Crypto, game: LoadedGame, json: string, tickRate: number) {
    super(game, json, tickRate);
    const trial = fingerprintOf(crypto, new Engine(game, json, tickRate));
    [this.fingerprint, this.sample] = [trial.fingerprint, trial.sample];
    this.states = trial.large ? largeStates(crypto) : SMALL_STATES;
  }

  /** The trial is run once for a match, however many of its peers and proofs ask. Throws an InputError. */
  static of(crypto: Crypto, game: LoadedGame, json: string, tickRate: number): CheckedEngine {
    const known = engines.get(game);
    if (known?.json === json && known.tickRate === tickRate) return known;
    const engine = new CheckedEngine(crypto, game, json, tickRate);
    engines.set(game, engine);
    return engine;
  }

  /** Undefined unless it has `wgsl`, and states that travel whole. Throws an InputError. */
  get shader(): GameShader | undefined {
    if (this.module.wgsl === undefined || this.states.large) return undefined;
    return (this.knownShader ??= new GameShader(this, this.sample.start.length));
  }

  /** What a header would claim of a saved state. Undefined if the game refuses it. */
  claimOf(saved: Bytes): Omit<Claim, 'scoreTick'> | undefined {
    let playthrough: Playthrough | undefined;
    try {
      playthrough = Playthrough.from(this, saved, this.sample);
      return { pose: this.pose(playthrough.state), score: playthrough.score };
    } catch {
      this.recover();
      return undefined;
    } finally {
      playthrough?.end();
    }
  }

  override save(state: GameState): Bytes {
    const [saved, { mostBytes }] = [super.save(state), this.states];
    if (saved.length <= mostBytes) return saved;
    throw new Error(
      `save gave ${saved.length} bytes; a state that grows past ${mostBytes} needs "largeStates: true"`,
    );
  }

  /** A throw can leave WebAssembly, or whatever the game keeps outside its state, in pieces. */
  override recover(): void {
    if (this.reloading || this.playsAsBefore()) return;
    this.reloads++;
    const loading = this.game.ready();
    if (this.playsAsBefore()) return void loading.catch(() => undefined);
    this.reloading = loading.then(() => {
      checkStretch(this, this.sample);
      this.reloading = undefined;
    });
    // Whoever next waits for the game is told.
    this.reloading.catch(() => undefined);
  }

  private playsAsBefore(): boolean {
    try {
      checkStretch(this, this.sample);
      return true;
    } catch {
      return false;
    }
  }
}

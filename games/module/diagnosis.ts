// `doctor --game`: tries whether honest referees would agree on a game.
import { equals } from 'uint8arrays/equals';
import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import { draws, purposeTag, type Bytes, type Crypto } from '../../protocol/crypto.js';
import type { Device } from '../device.js';
import { CheckedEngine } from './checked-engine.js';
import { Engine, isExhaustion } from './engine.js';
import { Junk } from './junk.js';
import type { LoadedGame } from './loaded.js';
import { replay, type Script } from './replay.js';
import { checkStretch, RANDOM, type Spied, type Stretch } from './self-check.js';
import { compareShader } from './shader-check.js';
import { playTrial } from './trial.js';

const JUNK_TAG = purposeTag('junk');
const PLAYED = { players: 4, stretches: 30, ticks: 60 };
const TIMER = 'performance.now';
const HARMLESS = `it calls ${TIMER}, and plays the same whatever that says`;
const JUNK = { scripts: 300, ticks: 8 };
const SHADER_JUNK = { scripts: 900, ticks: 8 };

// prettier-ignore
const INEXACT = [
  'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2', 'sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh',
  'exp', 'expm1', 'log', 'log1p', 'log2', 'log10', 'pow', 'cbrt', 'hypot',
];

/** What a game must not call, by the check that it would fail. */
export const FORBIDDEN: Record<string, { spied: Spied[]; passed: string; advice: string }> = {
  random: {
    spied: [RANDOM],
    passed: 'it does not call Math.random',
    advice: 'spawn and bot are given a seeded one, and step can keep its own in the state',
  },
  clock: {
    spied: [
      [Date, 'now', 'Date.now'],
      [globalThis, 'Date', 'Date'],
      [performance, 'now', TIMER],
    ],
    passed: 'it reads no clock',
    advice: 'count ticks',
  },
  maths: {
    spied: INEXACT.map((name) => [Math, name, `Math.${name}`]),
    passed: 'it calls none of the functions that engines round differently',
    advice:
      'engines round these differently, so use + − × ÷, Math.sqrt or a table of written numbers',
  },
};

export interface GameCheck {
  check: string;
  outcome: 'passed' | 'failed' | 'skipped';
  detail: string;
}

export interface Diagnosis {
  /** Unset if the trial run fails. */
  fingerprint?: Bytes;
  checks: GameCheck[];
  /** The check of its shader. Unset if an earlier check has failed, on which that rests. */
  tryShader?: (device: Device) => Promise<GameCheck>;
}

/** `called` gets the name of each forbidden function, whenever it is called. */
export function diagnoseGame(
  crypto: Crypto,
  game: LoadedGame,
  chosen: { json: string; tickRate: number },
  called: Set<string>,
): Diagnosis {
  // Physics engines time themselves. The timer is made erratic, so that a state which rests on it differs.
  const timer = Reflect.get(performance, 'now');
  let skewMs = 0;
  Reflect.set(performance, 'now', () => timer.call(performance) + (skewMs += 1 + (skewMs % 997)));
  try {
    const { plays, rest, fingerprint, tryShader } = playAndReplay(crypto, game, chosen);
    if (fingerprint && called.delete(TIMER)) called.add(HARMLESS);
    return { fingerprint, tryShader, checks: [plays, ...forbiddenCalls(called), ...rest] };
  } finally {
    Reflect.set(performance, 'now', timer);
  }
}

function forbiddenCalls(called: ReadonlySet<string>): GameCheck[] {
  return Object.entries(FORBIDDEN).map(([check, { spied, passed, advice }]) => {
    const names = spied.map(([, , name]) => name).filter((name) => called.has(name));
    if (names.length > 0)
      return { check, outcome: 'failed', detail: `it calls ${names.join(', ')}; ${advice}` };
    const timed = check === 'clock' && called.has(HARMLESS);
    return { check, outcome: 'passed', detail: timed ? HARMLESS : passed };
  });
}

function playAndReplay(
  crypto: Crypto,
  game: LoadedGame,
  { json, tickRate }: { json: string; tickRate: number },
): { plays: GameCheck; rest: GameCheck[] } & Omit<Diagnosis, 'checks'> {
  const engine = new Engine(game, json, tickRate);
  const stretches: Stretch[] = [];
  const plays = outcomeOf('plays', () => {
    for (const [stretch] of playTrial(crypto, engine, PLAYED)) stretches.push(stretch);
    return describePlay(engine, stretches);
  });
  const rest: GameCheck[] = [];
  let checked: CheckedEngine | undefined;
  const junk = (): Junk => new Junk(stretches, draws(crypto, JUNK_TAG));
  const later: Record<string, () => string> = {
    restore() {
      for (const stretch of stretches)
        for (const tick of ticksOf(stretch)) checkStretch(engine, tick);
      return 'every tick, played from the saved bytes of the one before, gives the same bytes';
    },
    replay() {
      for (const stretch of stretches.toReversed()) checkWithoutSaving(engine, stretch);
      checked = CheckedEngine.of(crypto, game, json, tickRate);
      const travels = checked.states.large ? 'travels as its hash' : 'travels whole';
      const most = checked.states.mostBytes;
      if (stretches.some(({ saved }) => saved.some(({ length }) => length > most)))
        throw new InputError(
          { source: game.source },
          `a state grows past ${most} bytes, which needs "largeStates: true"`,
        );
      return `every ${PLAYED.ticks} ticks, played again in another order, give the same bytes; a state ${travels}`;
    },
    junk: () => tryJunk(checked!, junk().scripts(JUNK.scripts, JUNK.ticks)),
  };
  // Each rests on the one before, and would only fail for the same cause.
  let failed = plays.outcome === 'failed' ? plays : undefined;
  for (const [check, run] of Object.entries(later)) {
    const detail = `it needs "${failed?.check}" to pass`;
    const result = failed ? { check, outcome: 'skipped' as const, detail } : outcomeOf(check, run);
    if (result.outcome === 'failed') failed = result;
    rest.push(result);
  }
  const tryShader = (device: Device): Promise<GameCheck> =>
    shaderCheck(checked!, device, stretches, junk());
  return {
    plays,
    rest,
    fingerprint: checked?.fingerprint,
    tryShader: failed ? undefined : tryShader,
  };
}

async function shaderCheck(
  engine: CheckedEngine,
  device: Device,
  stretches: readonly Stretch[],
  junk: Junk,
): Promise<GameCheck> {
  try {
    const lengths = new Set(stretches.flatMap(({ saved }) => saved.map(({ length }) => length)));
    if (!engine.shader || lengths.size > 1)
      throw new Error('a shader needs states that travel whole, and that all take as many bytes');
    const honest = await compareShader(engine, device, stretches);
    if (honest === 0) throw new Error('the shader declines every stretch of honest play');
    const scripts = junk
      .scripts(SHADER_JUNK.scripts, SHADER_JUNK.ticks)
      .map((one) => junk.farther(engine, one));
    const hostile = await compareShader(engine, device, scripts);
    const shares = `${honest} of ${stretches.length} honest stretches and ${hostile} of ${scripts.length} of junk`;
    const detail = `it plays ${shares} as step does, and leaves the rest to step`;
    return { check: 'shader', outcome: 'passed', detail };
  } catch (error) {
    return { check: 'shader', outcome: 'failed', detail: reasonOf(error) };
  }
}

function outcomeOf(check: string, run: () => string): GameCheck {
  try {
    return { check, outcome: 'passed', detail: run() };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const detail = error.place.line === undefined ? error.problem : error.message;
    return { check, outcome: 'failed', detail };
  }
}

function describePlay({ module }: Engine, stretches: readonly Stretch[]): string {
  const sizes = stretches.flatMap(({ saved }) => saved.map(({ length }) => length));
  const largest = Math.max(0, ...sizes);
  const plays = module.bot ? 'its bot plays' : 'it has no bot, and takes random inputs on';
  return `${plays} ${sizes.length} ticks; a saved state takes up to ${largest} bytes`;
}

function ticksOf({ inputs, saved, ...stretch }: Stretch): Stretch[] {
  return inputs.map((input, i) => ({
    ...stretch,
    tick: stretch.tick + i,
    start: saved[i - 1] ?? stretch.start,
    inputs: [input],
    saved: [saved[i]],
  }));
}

/** A referee saves only at checkpoints, so saving must change nothing. */
function checkWithoutSaving(engine: Engine, stretch: Stretch): void {
  checkStretch(engine, stretch);
  const replayed = replay(engine, stretch, () => undefined);
  if ('end' in replayed && equals(replayed.end, stretch.saved.at(-1) ?? stretch.start)) return;
  throw new InputError(
    { source: engine.game.source },
    `from tick ${stretch.tick}, player ${stretch.player} plays otherwise when it is not saved after each tick; only step may change a state`,
  );
}

/** A cheater can sign any state and inputs. The game may throw on them, but must do the same every time. */
function tryJunk(engine: CheckedEngine, scripts: readonly Script[]): string {
  const refuse = (problem: string): never => {
    throw new InputError({ source: engine.game.source }, problem);
  };
  const endOf = (script: Script): string => {
    const replayed = replay(engine, script, () => undefined);
    if ('end' in replayed) return replayed.end.join();
    engine.recover();
    if (engine.reloading)
      refuse('after junk has made it throw it plays otherwise, even once its load has been called');
    return isExhaustion(replayed.thrown) ? 'exhausted' : 'threw';
  };
  const ends = scripts.map(endOf);
  if (scripts.some((script, i) => endOf(script) !== ends[i]))
    refuse(
      'the same junk state and inputs gave two results; restore must throw on a state that it cannot play',
    );
  const threw = ends.filter((end) => end === 'threw' || end === 'exhausted').length;
  return `${ends.length} junk states and inputs each give one result; it throws on ${threw || 'none'} of them`;
}

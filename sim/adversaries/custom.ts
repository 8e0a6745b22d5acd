// Cheats and lies from the user's own code. That code decides what is done, but not what is recorded.
import { METRE } from '../../games/race/physics/fixed.js';
import { scale, type Vector } from '../../games/race/physics/vector.js';
import {
  parseUserValue,
  stateOf,
  stateParts,
  withState,
  type State,
} from '../../games/sampled/state.js';
import { InputError, quoted } from '../../io/input-error.js';
import { keys } from '../../io/values.js';
import type { AdversaryContext } from './context.js';
import type { Edit } from './movement.js';

/** Called for each tick on which the cheat is on. It returns the parts to change, or nothing. */
export type Cheat = (moment: {
  /** The cheater's place in `result.peers`. */
  peer: number;
  tick: number;
  /** The ship at the tick before. */
  previous: State;
  /** Where the rules put it now. */
  legal: State;
  /** Where its pilot is heading, in metres. */
  target: Vector;
  /** In [0, 1), from the scenario's seed. */
  random: () => number;
}) => Partial<State> | undefined;

type Finding = 'clean' | 'violation';

/** Called for each vote that the referee casts while the lie is on. */
export type Lie = (audit: {
  /** Places in `result.peers`. */
  referee: number;
  mover: number;
  epoch: number;
  /** Whether the mover is a cheater or a corrupt referee. */
  colluder: boolean;
  /** What an honest referee would vote. */
  truth: Finding;
  /** In [0, 1), from the scenario's seed. */
  random: () => number;
}) => Finding;

export interface CustomCode {
  /** By the `name` of each entry with `cheat: custom`. */
  cheats?: Record<string, Cheat>;
  /** By the `name` of each entry with `lie: custom`. */
  lies?: Record<string, Lie>;
}

type Entry = { count: number; name?: string };

/** A copy of the scenario whose custom entries hold their functions, as `code`. Throws an InputError. */
export function withCode<
  Scenario extends { name: string; cheaters: Entry[]; corrupt_referees: Entry[] },
>(scenario: Scenario, { cheats, lies }: CustomCode): Scenario {
  function coded<Code>(
    entry: Entry,
    key: string,
    option: string,
    given: Record<string, Code> = {},
  ): Entry & { code?: Code } {
    const { name, count } = entry;
    if (name === undefined || count === 0) return entry;
    if (Object.hasOwn(given, name) && typeof given[name] === 'function')
      return { ...entry, code: given[name] };
    throw new InputError(
      { source: scenario.name },
      `${key}: ${quoted(name)} is a function of its author's, which no scenario holds; ` +
        `play this from a program, with runScenario(scenario, { ${option}: { ${quoted(name)}: … } })`,
    );
  }
  return {
    ...scenario,
    cheaters: scenario.cheaters.map((entry, i) => coded(entry, `cheaters.${i}`, 'cheats', cheats)),
    corrupt_referees: scenario.corrupt_referees.map((entry, i) =>
      coded(entry, `corrupt_referees.${i}`, 'lies', lies),
    ),
  };
}

/** The name in results and events. The prefix keeps a custom cheat from passing for a built-in one. */
export function cheatName({ cheat, name }: { cheat: string; name?: string }): string {
  return cheat === 'custom' ? `custom:${name}` : cheat;
}

export function lieName({ lie, name }: { lie: string; name?: string }): string {
  return lie === 'custom' ? `custom:${name}` : lie;
}

export function customEdit(
  { name, code }: { name: string; code?: Cheat },
  adversary: AdversaryContext,
): Edit {
  const { tickRate } = adversary.match.rules;
  const shape = keys(stateParts(tickRate)).partial().optional();
  return ({ tick, before, honest, target }) => {
    const parts = code!({
      peer: adversary.identity.index,
      tick,
      previous: stateOf(before, tickRate),
      legal: stateOf(honest, tickRate),
      target: scale(target, 1 / METRE),
      random: () => adversary.random(),
    });
    const source = `the cheat ${quoted(name)}, at tick ${tick}`;
    if (parts instanceof Promise) throw new InputError({ source }, 'a cheat cannot be async');
    return withState(honest, parseUserValue(shape, parts, source) ?? {}, tickRate);
  };
}

export function customVote(
  { name, code }: { name?: string; code?: Lie },
  adversary: AdversaryContext,
  { author: mover, epoch }: { author: number; epoch: number },
  truth: Finding,
): Finding {
  const vote = code!({
    referee: adversary.identity.index,
    mover,
    epoch,
    colluder: adversary.colluders.has(mover),
    truth,
    random: () => adversary.random(),
  });
  if (vote === 'clean' || vote === 'violation') return vote;
  throw new InputError(
    { source: `the lie ${quoted(name)}` },
    `it returned ${quoted(vote)}; return "clean" or "violation", and do not make it async`,
  );
}

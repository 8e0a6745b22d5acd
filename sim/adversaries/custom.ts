// Cheats, lies and strategies from the user's own code. That code decides what is done, but not what is recorded.
import { METRE } from '../../games/race/physics/fixed.js';
import { scale, type Vector } from '../../games/race/physics/vector.js';
import { stateOf, stateParts, withState, type State } from '../../games/sampled/state.js';
import { parseUserValue } from '../../games/user-value.js';
import { InputError, quoted } from '../../io/input-error.js';
import { keys } from '../../io/values.js';
import type { AdversaryContext } from './context.js';
import type { Edit } from './movement.js';
import type { Strategy } from './strategy.js';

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
  /** By the `strategy` of each cheater that has one. */
  strategies?: Record<string, Strategy>;
}

type Entry = { count: number; name?: string; strategy?: string };

/** A copy of the scenario whose entries hold their functions, as `code` and `strategyCode`. Throws an InputError. */
export function withCode<
  Scenario extends { name: string; cheaters: Entry[]; corrupt_referees: Entry[] },
>(scenario: Scenario, custom: CustomCode): Scenario {
  function find(name: string | undefined, key: string, option: keyof CustomCode): unknown {
    if (name === undefined) return undefined;
    const given = custom[option] ?? {};
    if (Object.hasOwn(given, name) && typeof given[name] === 'function') return given[name];
    throw new InputError(
      { source: scenario.name },
      `${key}: ${quoted(name)} is a function of its author's, which no scenario holds; ` +
        `play this from a program, with runScenario(scenario, { ${option}: { ${quoted(name)}: … } })`,
    );
  }
  function coded(entry: Entry, key: string, option: keyof CustomCode): Entry {
    if (entry.count === 0 || (entry.name ?? entry.strategy) === undefined) return entry;
    const code = find(entry.name, key, option);
    const functions = { code, strategyCode: find(entry.strategy, key, 'strategies') };
    return { ...entry, ...functions };
  }
  return {
    ...scenario,
    cheaters: scenario.cheaters.map((entry, i) => coded(entry, `cheaters.${i}`, 'cheats')),
    corrupt_referees: scenario.corrupt_referees.map((entry, i) =>
      coded(entry, `corrupt_referees.${i}`, 'lies'),
    ),
  };
}

/** The name in results and events. The prefix keeps a custom cheat from passing for a built-in one. */
export function cheatName(entry: { cheat: string; name?: string; strategy?: string }): string {
  return entry.cheat === 'custom' ? `custom:${entry.name ?? entry.strategy}` : entry.cheat;
}

export function lieName({ lie, name }: { lie: string; name?: string }): string {
  return lie === 'custom' ? `custom:${name}` : lie;
}

/** Undefined for an entry that has only a strategy. */
export function customEdit(
  { name, code }: { name?: string; code?: Cheat },
  adversary: AdversaryContext,
): Edit | undefined {
  if (name === undefined) return undefined;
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

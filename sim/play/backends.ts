// The backends of a match. Several are dealt to its peers in turn.
import type { Backend, BackendChoice } from '../../backends/backend.js';
import { openBackend } from '../../backends/open.js';
import type { JudgedGame } from '../../games/device.js';
import type { NetworkSetup } from '../../net/network.js';
import type { Judgement } from '../../protocol/vote.js';
import { backendsIn } from '../scenario/backend.js';
import type { Scenario } from '../scenario/schema.js';

/** One for each entry of `referees.backend`. Entries that are alike share theirs. */
export async function openBackends(
  scenario: Scenario,
  { kernels }: JudgedGame,
  warn: (message: string) => void,
  open = openBackend,
): Promise<Backend[]> {
  const choices: BackendChoice[] = kernels ? backendsIn(scenario) : ['js'];
  const opened = new Map<BackendChoice, Backend>();
  try {
    for (const choice of new Set(choices)) opened.set(choice, await open(choice, warn, kernels));
  } catch (error) {
    await closeBackends([...opened.values()]);
    throw error;
  }
  return choices.map((choice) => opened.get(choice)!);
}

export async function closeBackends(backends: readonly Backend[]): Promise<void> {
  for (const backend of new Set(backends)) await backend.close();
}

/** What has really run so far, as in `gpu+simd`. */
export function backendNames(backends: readonly Backend[]): string {
  return [...new Set(backends.flatMap(({ name }) => name.split('+')))].join('+');
}

/** Judges each movement on the backend of the node that asks. A server has the first. */
export function judgeOn(
  backends: readonly Backend[],
  game: JudgedGame,
  peers: number,
): NetworkSetup['judge'] {
  if (backends.length === 1) return game.judgeOn(backends[0]);
  const backendOf = (node: number): Backend => backends[node < peers ? node % backends.length : 0];
  const judges = [...new Set(backends)].map((one) => [one, game.judgeOn(one)] as const);
  return async (movements, nodes) => {
    const votes = new Array<Judgement>(movements.length);
    const judging = judges.map(async ([backend, judge]) => {
      const own = [...nodes.keys()].filter((i) => backendOf(nodes[i]) === backend);
      if (own.length === 0) return;
      (await judge(own.map((i) => movements[i]))).forEach((vote, j) => (votes[own[j]] = vote));
    });
    await Promise.all(judging);
    return votes;
  };
}

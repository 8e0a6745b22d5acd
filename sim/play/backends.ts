// The backends of a match. Several are dealt to its peers in turn.
import type { Backend, BackendChoice } from '../../backends/backend.js';
import { openBackend, openGameGpu } from '../../backends/open.js';
import type { JudgedGame, ShaderTest } from '../../games/device.js';
import { InputError } from '../../io/input-error.js';
import type { NetworkSetup } from '../../net/network.js';
import type { Judgement } from '../../protocol/vote.js';
import { backendsIn } from '../scenario/backend.js';
import type { Scenario } from '../scenario/schema.js';

/** One for each entry of `referees.backend`. Entries that are alike share theirs. */
export async function openBackends(
  scenario: Scenario,
  game: JudgedGame,
  warn: (message: string) => void,
  open = openBackend,
): Promise<Backend[]> {
  const { kernels } = game;
  // A game's own shader runs only where it is asked for by name, since a wrong one gives a false vote.
  const choices = backendsIn(scenario).map((choice) =>
    kernels || choice === 'gpu' ? choice : 'js',
  );
  const opened = new Map<BackendChoice, Backend>();
  try {
    for (const choice of new Set(choices)) {
      const ownShader = !kernels && choice === 'gpu';
      opened.set(
        choice,
        await (ownShader ? openGameGpu(shaderTestOf(game), warn) : open(choice, warn, kernels)),
      );
    }
  } catch (error) {
    await closeBackends([...opened.values()]);
    throw error;
  }
  return choices.map((choice) => opened.get(choice)!);
}

function shaderTestOf({ testShader }: JudgedGame): ShaderTest {
  if (testShader) return testShader;
  throw new InputError(
    { source: 'referees.backend' },
    'gpu needs a game with wgsl, and with states that travel whole; use auto',
  );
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

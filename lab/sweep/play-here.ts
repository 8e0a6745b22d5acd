import type { Backend, BackendChoice } from '../../backends/backend.js';
import { openBackend } from '../../backends/open.js';
import { InputError } from '../../io/input-error.js';
import { runAndMeasure } from '../../sim/play/run.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { outcomeOf, replyOf, type TrialReply } from './trial.js';

const kept = new Map<BackendChoice, { backend: Backend; warnings: string[] }>();

/** Opening a backend costs as much as a short match, so a CPU one stays open from trial to trial. */
const openOrReuse: typeof openBackend = async (choice, warn, kernels) => {
  if (choice === 'gpu' || kernels?.some(({ wgsl }) => wgsl))
    return openBackend(choice, warn, kernels);
  if (!kept.has(choice)) {
    const warnings: string[] = [];
    const backend = await openBackend(choice, (warning) => warnings.push(warning));
    kept.set(choice, { backend, warnings });
  }
  const { backend, warnings } = kept.get(choice)!;
  warnings.forEach(warn);
  return {
    get name() {
      return backend.name;
    },
    device: backend.device,
    judge: (...call) => backend.judge(...call),
    replay: (segments) => backend.replay(segments),
    close: () => Promise.resolve(),
  };
};

export function playHere(scenario: Scenario): Promise<TrialReply> {
  return replyOf(async () => {
    const measured = await runAndMeasure(scenario, {}, openOrReuse);
    const { interrupted, warnings } = measured.run.result;
    // It has lost a process, and a part of a match must not be pooled with whole ones.
    if (interrupted) throw new InputError({ source: 'network.processes' }, warnings.join('; '));
    return outcomeOf(measured);
  });
}

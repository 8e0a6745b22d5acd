import { Dice } from './dice.js';
import { podiumTarget, proofTarget, releasedProofTarget, scenarioTarget } from './fuzz-files.js';
import { CROWDED, inModule, PADDED_HOPPER, wireTarget } from './fuzz-packets.js';

export interface FuzzReport {
  target: string;
  inputs: number;
  /** How many inputs ended in each way, which shows how deep they went. */
  outcomes: Record<string, number>;
  slowestMs: number;
  failure?: string;
}

const SECTORED = {
  network: { transport: 'virtual', loss: 0.3, update_rate: 10, sectors: 'on', witnesses: 2 },
  referees: { sample_rate: 1, seats: 2, keepers: 3 },
};

/** Shares `inputs` among the targets. A target stops at its first failure. */
export async function* fuzz(seed: number, inputs: number): AsyncGenerator<FuzzReport> {
  const targets = [
    { target: 'wire', share: 0.2, attempt: await wireTarget() },
    { target: 'module', share: 0.05, attempt: await wireTarget(inModule('hopper')) },
    { target: 'snapshots', share: 0.05, attempt: await wireTarget(inModule(PADDED_HOPPER)) },
    { target: 'collisions', share: 0.15, attempt: await wireTarget(CROWDED) },
    { target: 'sectors', share: 0.15, attempt: await wireTarget(SECTORED) },
    { target: 'proof', share: 0.15, attempt: await proofTarget() },
    { target: 'proof-1', share: 0.1, attempt: await releasedProofTarget() },
    { target: 'podium', share: 0.1, attempt: await podiumTarget() },
    { target: 'scenario', share: 0.05, attempt: scenarioTarget() },
  ];
  for (const { target, share, attempt } of targets) {
    const dice = new Dice(seed, target);
    const report: FuzzReport = { target, inputs: 0, outcomes: {}, slowestMs: 0 };
    while (report.inputs < Math.round(share * inputs) && !report.failure) {
      const startedMs = performance.now();
      report.inputs++;
      try {
        const outcome = attempt(dice);
        report.outcomes[outcome] = (report.outcomes[outcome] ?? 0) + 1;
      } catch (error) {
        report.failure = `input ${report.inputs}: ${(error as Error).stack}`;
      }
      report.slowestMs = Math.max(report.slowestMs, performance.now() - startedMs);
    }
    yield report;
  }
}

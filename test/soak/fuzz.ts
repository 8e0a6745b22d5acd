import { Dice } from './dice.js';
import { proofTarget, scenarioTarget, wireTarget } from './fuzz-targets.js';

export interface FuzzReport {
  target: string;
  inputs: number;
  /** How many inputs ended in each way, which shows how deep they went. */
  outcomes: Record<string, number>;
  slowestMs: number;
  failure?: string;
}

/** Its segments declare pushes, and cite each other. */
const CROWDED = {
  physics: { bounds: [50, 50, 50], collisions: true, contact_lag: 1, wells: [{ radius: 5 }] },
  ships: { radius: 10 },
};

const SECTORED = {
  network: { transport: 'virtual', loss: 0.3, update_rate: 10, sectors: 'on', witnesses: 2 },
  referees: { sample_rate: 1, seats: 2, keepers: 3 },
};

/** Shares `inputs` among the targets. A target stops at its first failure. */
export async function* fuzz(seed: number, inputs: number): AsyncGenerator<FuzzReport> {
  const targets = [
    { target: 'wire', share: 0.4, attempt: await wireTarget() },
    { target: 'collisions', share: 0.15, attempt: await wireTarget(CROWDED) },
    { target: 'sectors', share: 0.15, attempt: await wireTarget(SECTORED) },
    { target: 'proof', share: 0.2, attempt: await proofTarget() },
    { target: 'scenario', share: 0.1, attempt: scenarioTarget() },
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

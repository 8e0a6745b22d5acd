import { CapabilityError } from '../../backends/backend.js';
import { InputError, type Place } from '../../io/input-error.js';
import type { Architecture } from '../../sim/baselines/architectures.js';
import type { Measured } from '../../sim/play/run.js';
import type { FileHashes } from '../../sim/scenario/files.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import type { Measures } from '../../sim/score/metrics.js';

/** One seed of one scenario. */
export interface Trial {
  scenario: Scenario;
  files: FileHashes;
}

/** What is kept of a trial. It is plain data, so it can be stored and sent. */
export interface Outcome {
  /** The peers' first, and then each baseline's. */
  matches: { architecture: Architecture; digest: string; measures: Measures }[];
  backend: string;
  warnings: string[];
}

/** Plays trials somewhere. */
export interface TrialRunner {
  /** How many trials to keep pending at once. */
  readonly slots: number;
  play(trial: Trial): Promise<Outcome>;
  /** Drops the unfinished trials. */
  close(): Promise<void>;
}

export function outcomeOf({ run: { result }, measures }: Measured): Outcome {
  const matches = Object.entries({ peers: result, ...result.baselines }).map(
    ([architecture, { digest }], i) => ({
      architecture: architecture as Architecture,
      digest,
      measures: measures[i],
    }),
  );
  return { matches, backend: result.backend, warnings: result.warnings };
}

/** An error loses its class between threads and machines, so the user's errors travel as values. */
export type TrialReply = { outcome: Outcome } | { problem: string; place?: Place };

export async function replyOf(play: () => Promise<Outcome>): Promise<TrialReply> {
  try {
    return { outcome: await play() };
  } catch (error) {
    if (error instanceof InputError) return { problem: error.problem, place: error.place };
    if (error instanceof CapabilityError) return { problem: error.message };
    throw error;
  }
}

export function outcomeIn(reply: TrialReply): Outcome {
  if ('outcome' in reply) return reply.outcome;
  throw reply.place
    ? new InputError(reply.place, reply.problem)
    : new CapabilityError(reply.problem);
}

// The program that probe.ts runs.
import { reasonOf } from '../../io/reason.js';
import { findAdapter } from './adapter.js';

export type ProbeAnswer = { software: boolean } | { refusal: string };

const answer: ProbeAnswer = await findAdapter().then(
  (adapter) => ({ software: adapter.info.isFallbackAdapter }),
  (error: unknown) => ({ refusal: reasonOf(error) }),
);
// On a line of its own, in case a driver has written to stdout too.
process.stdout.write(`\n${JSON.stringify(answer)}\n`, () => process.exit());

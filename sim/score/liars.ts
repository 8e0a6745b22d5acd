// Corrupt referees by their kind of lie. Some kinds leave no proof, so one rate over all would mislead.
import { lieName } from '../adversaries/custom.js';
import type { Facts } from './facts.js';
import { sum } from './fraction.js';

export interface LiarCounts {
  lie: string;
  /** How many were told to lie so. */
  referees: number;
  /** How many of those really did. */
  acted: number;
  /** Of those that acted: how many every honest peer convicted, and how many more some honest peer ever suspected. */
  convicted: number;
  suspected: number;
}

/** None under a baseline, where nobody votes. */
export function liarsByKind({ architecture, participants, truth, verdicts }: Facts): LiarCounts[] {
  if (architecture !== 'peers') return [];
  const deeds = new Set(truth.misbehaviours.map(({ peer, what }) => `${peer}/${what}`));
  const each = participants.roster.flatMap(({ lying }, peer) => {
    if (!lying) return [];
    const lie = lieName(lying);
    const acted = deeds.has(`${peer}/${lie}`);
    const convicted = verdicts[peer].standing === 'convicted';
    return {
      lie,
      referees: 1,
      acted: Number(acted),
      convicted: Number(acted && convicted),
      suspected: Number(acted && !convicted && verdicts[peer].everSuspected),
    };
  });
  return addLiars(each);
}

/** One entry for each lie, in order of name. */
export function addLiars(all: readonly LiarCounts[]): LiarCounts[] {
  return [...new Set(all.map(({ lie }) => lie))].sort().map((lie) => {
    const same = all.filter((one) => one.lie === lie);
    return {
      lie,
      referees: sum(same, (one) => one.referees),
      acted: sum(same, (one) => one.acted),
      convicted: sum(same, (one) => one.convicted),
      suspected: sum(same, (one) => one.suspected),
    };
  });
}

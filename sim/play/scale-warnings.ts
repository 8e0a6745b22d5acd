import { isHonest } from '../participants/participants.js';
import type { Scenario } from '../scenario/schema.js';
import type { Played } from '../score/played.js';
import { heapFlagsFor } from './footprint.js';

export function heapWarnings(scenario: Scenario, keepsEvents = false): string[] {
  return heapFlagsFor([scenario], keepsEvents).map(
    (flag) =>
      `this match may outgrow Node's heap; start Node with ${flag}, or put that in NODE_OPTIONS`,
  );
}

/** Warns of cheaters with no honest keeper, which the figures do not show. */
export function sectorWarnings({ match: { sectors }, participants: { roster } }: Played): string[] {
  const unkept = roster.filter(
    ({ cheating, identity }) =>
      cheating && sectors?.keepersOf(identity.index).every((keeper) => !isHonest(roster[keeper])),
  );
  if (unkept.length === 0) return [];
  return [
    `${unkept.length} of the cheaters drew no honest keeper, and could have dodged audits, which no simulated cheater tries; raise referees.keepers`,
  ];
}

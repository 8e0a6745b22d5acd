// The admitter of a scenario with churn. It is no player: the harness holds its key, and signs for it.
import { sealAdmission, sealApplication } from '../../protocol/admission.js';
import type { Charter } from '../../protocol/charter.js';
import type { Crypto, Identity, Signer } from '../../protocol/crypto.js';
import type { Gone } from '../../protocol/election.js';
import type { Signed } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import { SETTLING_EPOCHS, type Schedule } from '../../protocol/schedule.js';
import type { Serves } from '../../protocol/sectors.js';
import { ABSENCE } from '../../referee/presence.js';
import type { Stay } from '../scenario/stays.js';

type Roster = readonly { stay: Stay }[];

export function admissionFor(
  context: { crypto: Crypto; charter: Charter },
  matchmaker: Signer,
  newcomer: Identity,
  { firstEpoch }: Stay,
): Signed {
  const application = sealApplication(context, newcomer);
  return sealAdmission(context, matchmaker, { index: newcomer.index, firstEpoch, application });
}

/** The earlier members that a player would name to `newcomer` as present. It cannot tell at once who has vanished. */
export function contactsOf(
  roster: Roster,
  { schedule }: Match,
  newcomer: number,
  nowMs: number,
): number[] {
  const ended = Math.floor(nowMs / schedule.epochMs) - 1;
  return [...roster.keys()]
    .slice(0, newcomer)
    .filter((member) => ended <= lastCounted(roster[member].stay, schedule));
}

/** Who keeps chains and sectors as the epoch ends, as peers that miss no news have it. Ejections only add keepers. */
export function servingIn(roster: Roster, { schedule }: Match, epoch: number): Serves {
  return (member) => {
    const { stay } = roster[member];
    return stay.firstEpoch <= Math.max(0, epoch) && epoch <= lastCounted(stay, schedule);
  };
}

/** With sectors: its keepers as the match ends, or as it was last counted on. */
export function lastKeepersOf(roster: Roster, match: Match, mover: number): number[] | undefined {
  const { schedule } = match;
  const epoch = Math.min(schedule.lastEpoch, lastCounted(roster[mover].stay, schedule));
  return match.sectors?.keepersOf(mover, servingIn(roster, match, epoch));
}

/** The last epoch in which the others take a member to be present. */
function lastCounted({ lastEpoch, abrupt }: Stay, schedule: Schedule): number {
  return lastEpoch + (abrupt ? schedule.atLeast(ABSENCE) : SETTLING_EPOCHS);
}

/** The mover's public seats, among those who have yet to leave. */
export function committeeOf(
  roster: Roster,
  { election, open }: Match,
  mover: number,
  epoch: number,
): readonly number[] {
  if (!open) return election.publicSeats(mover, epoch);
  const has = (member: number): boolean => {
    const { lastEpoch, abrupt } = roster[member].stay;
    // One that leaves properly still sits in the epoch in which it retires.
    return epoch > lastEpoch + Number(!abrupt);
  };
  const gone: Gone = { has, size: [...roster.keys()].filter(has).length };
  return election.publicSeats(mover, epoch, gone);
}

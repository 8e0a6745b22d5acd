import { isLenient } from '../adversaries/lies.js';
import { sum, type Fraction } from './fraction.js';
import type { Played } from './played.js';
import { catchChance } from './theory.js';
import type { Misbehaviour } from './truth.js';

/** The closed form, averaged over the cheating segments; null wherever its assumptions fail. */
export function predictedDetection(
  { participants, architecture, match, interrupted, disturbed, observations }: Played,
  batches: readonly Misbehaviour[],
): Fraction | null {
  const { referees, network } = participants.scenario;
  const liars = participants.roster.flatMap(({ lying }) => lying ?? []);
  const applies =
    architecture === 'peers' &&
    !interrupted &&
    !disturbed &&
    referees.tally === 'proof' &&
    referees.penalty === 'none' &&
    // Only a replay is sure to see every cheat.
    batches.every(({ segment }) => match.game.kernelSchedule.planAt(segment!).stepped) &&
    // A segment that comes late is checked at once, and has no audit to be caught by.
    !batches.some(({ peer, segment }) =>
      observations.heldLate.has(observations.segmentKey(peer, segment!)),
    ) &&
    network.faults.length === 0 &&
    network.loss + network.reordering === 0 &&
    liars.every(
      ({ lie, start, stop }) =>
        (isLenient({ lie }) || lie === 'frame') && start === 0 && stop === undefined,
    );
  if (!applies) return null;

  const lenient = liars.filter(isLenient).length;
  const { pools } = match.election;
  const census: { peers: number; lenient: number }[] = [];
  participants.roster.forEach(({ lying }, peer) => {
    const pool = (census[pools[peer]] ??= { peers: 0, lenient: 0 });
    pool.peers++;
    if (isLenient(lying)) pool.lenient++;
  });
  const chances = batches.map(({ peer }) => {
    const { cheating, lying } = participants.roster[peer];
    const itself = Number(isLenient(lying));
    const pool = census[pools[peer]];
    return catchChance(
      match.peers,
      match.rules,
      lenient - itself,
      cheating?.when === 'friendly-committee',
      { all: pool.peers - 1, colluders: pool.lenient - itself },
    );
  });
  return { part: sum(chances, (chance) => chance), whole: chances.length };
}

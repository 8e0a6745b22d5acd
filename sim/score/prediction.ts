import { isRace } from '../../games/open.js';
import { behaviourOf, hides, type Cheater } from '../adversaries/cheats.js';
import { isLenient } from '../adversaries/lies.js';
import { sum, type Fraction } from './fraction.js';
import type { Played } from './played.js';
import { catchChance } from './theory.js';
import type { Misbehaviour } from './truth.js';

/** Such a cheater may fall silent, or be heard late, and then its own seats do not count as drawn. */
function tampers(cheater?: Cheater): boolean {
  return cheater !== undefined && (hides(cheater) || behaviourOf(cheater).tamper !== undefined);
}

/**
 * The closed form, averaged over the cheating segments; null wherever its assumptions fail. It is
 * of audits alone, as is the rate beside which it stands, so the podium's replay moves neither.
 */
export function predictedDetection(
  { participants, architecture, match, interrupted, disturbed, observations }: Played,
  batches: readonly Misbehaviour[],
): Fraction | null {
  const { referees, network } = participants.scenario;
  const liars = participants.roster.flatMap(({ lying }) => lying ?? []);
  const isHidden = ({ peer }: Misbehaviour): boolean => hides(participants.roster[peer].cheating);
  const applies =
    architecture === 'peers' &&
    !interrupted &&
    !disturbed &&
    // Under churn the colluders' share changes, and a seat that has vanished is not replaced at once.
    !match.open &&
    referees.tally === 'proof' &&
    referees.penalty === 'none' &&
    // Only a replay is sure to see every cheat.
    batches.every(
      ({ segment }) => !isRace(match) || match.game.kernelSchedule.planAt(segment!).stepped,
    ) &&
    // A segment that comes late is checked at once, and has no audit to be caught by.
    !batches.some(({ peer, segment }) =>
      observations.heldLate.has(observations.segmentKey(peer, segment!)),
    ) &&
    (batches.every(isHidden) || !participants.roster.some(({ cheating }) => tampers(cheating))) &&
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
    if (hides(cheating)) return 1;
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

// Who won, in the eyes of those who settle it.
import { hasServer, isLockstep } from '../baselines/architectures.js';
import { podiumSizeOf } from '../participants/participants.js';
import type { Facts } from './facts.js';
import type { Fraction } from './fraction.js';
import { NO_PODIUM, type NotedPodium, type View } from './observations.js';
import type { Played } from './played.js';
import { agreement, panelOf } from './verdicts.js';
import type { Misbehaviour } from './truth.js';

function hasPodium({ participants, match, interrupted }: Played): boolean {
  return match.game.scored && podiumSizeOf(participants.scenario) > 0 && !interrupted;
}

function keyOf({ podium }: View): string {
  return podium.places.map(({ peer, score }) => `${peer}:${score}`).join();
}

/** Under a server, clients take its word, whether it is honest or not. */
function serverOr(peers: View[], { architecture, observations, match }: Played): View[] {
  return hasServer(architecture) ? [observations.views[match.peers]] : peers;
}

/** The podium that most of the judges have. Of several, the first to reach that many. */
export function podiumOf(played: Played): NotedPodium {
  if (!hasPodium(played)) return NO_PODIUM;
  const holders = new Map<string, number>();
  let [most, podium] = [0, NO_PODIUM];
  for (const view of serverOr(panelOf(played).judges, played)) {
    const key = keyOf(view);
    const count = (holders.get(key) ?? 0) + 1;
    holders.set(key, count);
    if (count > most) [most, podium] = [count, view.podium];
  }
  return podium;
}

/** How many peers whose movement cheated have a place on some honest peer's podium. */
export function stolenPlaces(facts: Facts): number | null {
  const views = serverOr(facts.panel.honest, facts);
  if (!hasPodium(facts) || views.length === 0) return null;
  const placed = new Set(views.flatMap(({ podium }) => podium.places.map(({ peer }) => peer)));
  const thieves = facts.truth.misbehaviours
    .filter((misbehaviour) => movesItsShip(misbehaviour) && placed.has(misbehaviour.peer))
    .map(({ peer }) => peer);
  return new Set(thieves).size;
}

/** Citing a phantom cannot be proved, and is a cheat in movement all the same. */
function movesItsShip({ segment, kind, what }: Misbehaviour): boolean {
  return segment !== undefined || (kind === 'mischief' && what === 'phantom');
}

export function podiumAgreement(facts: Facts): Fraction | null {
  const settled = !isLockstep(facts.architecture) || podiumOf(facts).places.length > 0;
  return hasPodium(facts) && !hasServer(facts.architecture) && settled
    ? agreement(facts.panel, keyOf)
    : null;
}

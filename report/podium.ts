import { architectureLabel, type Architecture } from '../sim/baselines/architectures.js';
import type { MatchResult, Result } from '../sim/score/result.js';
import { count } from './figures.js';

const MOST_PLACES = 10;

/** The peers' match and each baseline's, if they played to a podium. */
export function matchesWithPodium(result: Result): [Architecture, MatchResult][] {
  const matches = Object.entries({ peers: result, ...result.baselines });
  return (matches as [Architecture, MatchResult][]).filter(
    ([, { metrics }]) => metrics.stolen_places !== null,
  );
}

/** Who won, among the peers and under each baseline. */
export function podiumLines(result: Result): { label: string; text: string }[] {
  const seed = result.runs > 1 ? `, seed ${result.scenario.seed}` : '';
  return matchesWithPodium(result).map(([name, match]) => ({
    label: `Podium${name === 'peers' ? '' : ` (${architectureLabel(name).toLowerCase()})`}${seed}`,
    text: describePodium(match),
  }));
}

function describePodium({ podium, peers }: MatchResult): string {
  if (podium.length === 0) return 'nobody was placed';
  const places = podium.slice(0, MOST_PLACES).map(({ peer, score }, place) => {
    const cheated = peers[peer].cheated_at_s === null ? '' : ', which cheated';
    return `${place + 1}. peer ${peer} with ${count(score)}${cheated}`;
  });
  const more = podium.length - places.length;
  return [...places, ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
}

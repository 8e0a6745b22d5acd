import { architectureLabel, type Architecture } from '../sim/baselines/architectures.js';
import type { MatchResult, Result } from '../sim/score/result.js';
import { count } from './figures.js';

const MOST_PLACES = 10;

/** Who won, among the peers and under each baseline. None where the match has no podium. */
export function podiumLines(result: Result): { label: string; text: string }[] {
  const { scenario, runs, baselines } = result;
  const seed = runs > 1 ? `, seed ${scenario.seed}` : '';
  return Object.entries({ peers: result, ...baselines })
    .filter(([, { metrics }]) => metrics.stolen_places !== null)
    .map(([name, match]) => ({
      label: `Podium${name === 'peers' ? '' : ` (${architectureLabel(name as Architecture)})`}${seed}`,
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

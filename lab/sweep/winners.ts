// Which architecture a game would choose, at one point of a sweep. docs/metrics.md states the rule.
import type { Architecture } from '../../sim/baselines/architectures.js';
import type { Metrics } from '../../sim/score/metrics.js';
import type { SweepPoint } from './result.js';

const LEAST_TIMELY = 0.99;
const MOST_CONVICTION_S = 10;
/** Update delays within this ratio of the best are a tie. */
const TIE = 1.1;

export const WINNING_RULE =
  `An architecture holds if no place is stolen, no innocent is convicted, no worlds differ, 95% of cheaters are convicted within ${MOST_CONVICTION_S} s, no node falls behind with its checks, and ${100 * LEAST_TIMELY}% of ticks come in time. ` +
  `Of those that hold, the least update delay (95th percentile) wins, and any within ${Math.round(100 * (TIE - 1))}% of it ties.`;

export interface Contest {
  /** Why each architecture does not hold. Undefined for one that does. */
  failures: Map<Architecture, string | undefined>;
  /** The quickest first. */
  winners: Architecture[];
}

export function contestAt(point: SweepPoint): Contest {
  const played = Object.entries({ peers: point, ...point.baselines }).map(
    ([name, { metrics }]) => ({
      architecture: name as Architecture,
      failure: failureOf(metrics),
      delay: metrics.update_delay_p95_s ?? Infinity,
    }),
  );
  const holding = played.filter(({ failure }) => !failure).sort((a, b) => a.delay - b.delay);
  return {
    failures: new Map(played.map(({ architecture, failure }) => [architecture, failure])),
    winners: holding.flatMap(({ architecture, delay }) =>
      delay <= TIE * holding[0].delay ? architecture : [],
    ),
  };
}

function failureOf(metrics: Metrics): string | undefined {
  if (metrics.cheaters === null) return 'not played';
  if (metrics.false_convictions) return 'convicts innocents';
  if (metrics.stolen_places) return 'places are stolen';
  if (metrics.desync_share) return 'worlds differ';
  if ((metrics.busiest_node_check_share ?? 0) > 1) return 'checks pile up';
  if (metrics.cheaters > 0 && (metrics.detection_p95_s ?? Infinity) > MOST_CONVICTION_S)
    return 'cheaters last too long';
  return (metrics.timely_share ?? 1) < LEAST_TIMELY ? 'ticks come late' : undefined;
}

import * as Plot from '@observablehq/plot';
import type { Profile } from '../logs/check/profile.js';
import type { TrackResult } from '../logs/check/result.js';
import { STRIDES_MS } from '../games/race/kernels/thrust.js';
import { figure, seconds } from './figures.js';
import { legible } from './html/markup.js';
import { heading, PALETTE, svgOf } from './svg.js';

const MARGIN_LEFT = 56;
/**
 * The top of the plot, in limits. A jump is thousands of times the limit, and would flatten the
 * rest.
 */
const CEILING = 3;
/** A line breaks where its points are this many times further apart than most. */
const BREAK = 10;
const ALARM = '#c1121f';

/** A track's acceleration at each stride, against its limit. */
export function plotTrack(track: TrackResult, profile: Profile): string {
  const { max_accel: limit, first_violation_s: violation } = track;
  const peak = track.peak_accel ?? 0;
  const shown = limit ? Math.max(limit, Math.min(peak, CEILING * limit)) : peak;
  const top = 1.1 * shown || 1;
  const verdict = violation === null ? track.verdict : `violation at ${seconds(violation)}`;
  const lines = STRIDES_MS.map((_, stride) =>
    Plot.line(broken(profile.points(stride)), {
      x: 'seconds',
      y: ({ accel }: { accel: number }) => Math.min(accel, top),
      stroke: PALETTE[stride],
      strokeWidth: 1.25,
    }),
  );
  return svgOf({
    width: 860,
    height: 380,
    marginTop: 84,
    marginLeft: MARGIN_LEFT,
    marginBottom: 42,
    x: { label: 'seconds from the first sample', domain: [0, track.duration_s || 1] },
    y: {
      label: '|acceleration − gravity|, m/s²',
      labelAnchor: 'center',
      labelArrow: 'none',
      domain: [0, top],
      grid: true,
    },
    marks: [
      ...heading(
        `${legible(track.id).slice(0, 50)}: ${verdict}; peak ${figure(peak)} m/s²${peak > top ? ', off the scale' : ''}`,
        STRIDES_MS.map((ms) => `samples ≥ ${ms} ms apart`),
        MARGIN_LEFT - 8,
      ),
      ...lines,
      limit !== null && [
        Plot.ruleY([limit], { strokeDasharray: '6 4' }),
        Plot.text([`limit ${figure(limit)}`], {
          y: limit,
          frameAnchor: 'right',
          dy: -8,
          stroke: 'white',
          fill: 'currentColor',
        }),
      ],
      violation !== null && Plot.ruleX([violation], { stroke: ALARM, strokeDasharray: '2 3' }),
    ].filter((mark) => mark !== false),
  });
}

/** Adds a break at each gap, so that no line is drawn where nothing was recorded. */
function broken(points: ReturnType<Profile['points']>): ReturnType<Profile['points']> {
  const steps = points.map(({ seconds: at }, i) => at - (points[i - 1]?.seconds ?? at));
  const usual = steps.toSorted((a, b) => a - b)[steps.length >> 1];
  return points.flatMap((point, i) =>
    steps[i] > BREAK * usual ? [{ ...point, accel: NaN }, point] : [point],
  );
}

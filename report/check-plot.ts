import * as Plot from '@observablehq/plot';
import { STRIDES_MS } from '../games/race/kernels/thrust.js';
import type { Point, Profile, Quantity } from '../logs/check/profile.js';
import { wasLimited, type TrackResult } from '../logs/check/result.js';
import { figure, plural, seconds } from './figures.js';
import { legible } from './html/markup.js';
import { heading, PALETTE, stacked } from './svg.js';

const SIZE = { width: 860, marginLeft: 56, marginBottom: 42 };
const [HEADING_HEIGHT, PANEL_HEIGHT] = [84, 280];
/** The top of a panel, in limits. A jump is thousands of times the limit, and would flatten the rest. */
const CEILING = 3;
/** A line breaks where its points are this many times further apart than most. */
const BREAK = 10;
const [ALARM, EXCUSED] = ['#c1121f', '#6c757d'];

interface Panel {
  quantity: Quantity;
  label: string;
  unit: string;
  peak: number | null;
  limit: number | null;
}

/** A panel for each quantity that has a limit, or else for each that was measured. */
export function plotTrack(track: TrackResult, profile: Profile): string {
  const { violations, excused, first_violation_s: first } = track;
  // prettier-ignore
  const all: Panel[] = [
    { quantity: 'thrust', label: '|acceleration − gravity|', unit: 'm/s²', peak: track.peak_accel, limit: track.max_accel },
    { quantity: 'speed', label: 'speed', unit: 'm/s', peak: track.peak_speed, limit: track.max_speed },
    { quantity: 'ground-speed', label: 'ground speed', unit: 'm/s', peak: track.peak_ground_speed, limit: track.max_ground_speed },
  ];
  const verdict =
    first === null
      ? track.verdict
      : `${plural(violations.length, 'violation')} (red), from ${seconds(first)}`;
  const title = heading(
    `${legible(track.id).slice(0, 40)}: ${verdict}${excused > 0 ? `; ${excused} excused (grey)` : ''}`,
    STRIDES_MS.map((ms) => `samples ≥ ${ms} ms apart`),
    SIZE.marginLeft - 8,
  );
  const panels = all.filter(({ limit }) => limit !== null || !wasLimited(track));
  return stacked(
    panels.map((panel, i) => {
      const marginTop = i === 0 ? HEADING_HEIGHT : 24;
      const { marks, ...scales } = plotPanel(track, profile, panel);
      const height = marginTop + PANEL_HEIGHT;
      return { ...SIZE, ...scales, marginTop, height, marks: [i === 0 ? title : [], marks] };
    }),
  );
}

function plotPanel(track: TrackResult, profile: Profile, panel: Panel): Plot.PlotOptions {
  const { quantity, label, unit, limit } = panel;
  const { excuses } = profile;
  const peak = panel.peak ?? 0;
  const top = 1.1 * (limit ? Math.max(limit, Math.min(peak, CEILING * limit)) : peak) || 1;
  // Whichever kernel judged a recording, it is drawn against the thrust.
  const violations = track.violations.filter(
    ({ kernel }) => (kernel.endsWith('speed') ? kernel : 'thrust') === quantity,
  );
  const text = { stroke: 'white', fill: 'currentColor' };
  return {
    x: { label: 'seconds from the first sample', domain: [0, track.duration_s || 1] },
    y: {
      label: `${label}, ${unit}`,
      labelAnchor: 'center',
      labelArrow: 'none',
      domain: [0, top],
      grid: true,
    },
    marks: [
      Plot.rectX(violations, { x1: 'from_s', x2: 'to_s', fill: ALARM, fillOpacity: 0.15 }),
      Plot.ruleX(excuses, { stroke: EXCUSED, strokeDasharray: '4 3' }),
      STRIDES_MS.map((_, stride) =>
        Plot.line(broken(profile.points(quantity, stride), excuses), {
          x: 'seconds',
          y: ({ value }: Point) => Math.min(value, top),
          stroke: PALETTE[stride],
          strokeWidth: 1.25,
        }),
      ),
      Plot.ruleX(violations, { x: 'from_s', stroke: ALARM }),
      Plot.text([`peak ${figure(peak)} ${unit}${peak > top ? ', off the scale' : ''}`], {
        ...text,
        frameAnchor: 'top-right',
        dy: -16,
      }),
      limit === null
        ? []
        : [
            Plot.ruleY([limit], { strokeDasharray: '6 4' }),
            Plot.text([`limit ${figure(limit)}`], {
              ...text,
              y: limit,
              frameAnchor: 'right',
              dy: -8,
            }),
          ],
    ],
  };
}

/** Adds a break at each gap and excuse, so that no line is drawn where nothing was measured. */
function broken(points: Point[], excuses: readonly number[]): Point[] {
  const steps = points.map(({ seconds: at }, i) => at - (points[i - 1]?.seconds ?? at));
  const usual = steps.toSorted((a, b) => a - b)[steps.length >> 1];
  const isExcused = (i: number): boolean =>
    excuses.some((at) => at > points[i].seconds - steps[i] && at <= points[i].seconds);
  return points.flatMap((point, i) =>
    steps[i] > BREAK * usual || isExcused(i) ? [{ ...point, value: NaN }, point] : [point],
  );
}

import * as Plot from '@observablehq/plot';
import type { Figures } from '../../sim/score/pool.js';
import { figure, percent } from '../figures.js';
import { GREY, type LegendKey, type Panel, type Picture } from './picture.js';

export const CONVICTIONS_CAPTION =
  'Of all the peers that cheated, the share that every honest peer had convicted so long after its first cheat (Kaplan–Meier). A curve that ends below 100% means escapes.';

export interface ConvictionSeries {
  label: string;
  color: string;
  figures: Figures | undefined;
}

export interface ConvictionPanel {
  title?: string;
  series: ConvictionSeries[];
}

/** The share of the cheaters convicted by each time. Undefined if nobody was. */
export function convictionsOf(
  plans: readonly ConvictionPanel[],
  subtitle: string,
  legendTitle?: string,
): Picture | undefined {
  const cheated = ({ figures }: ConvictionSeries): boolean => !!figures?.metrics.cheaters;
  const all = plans.flatMap(({ series }) => series).filter(cheated);
  const steps = all.flatMap(({ figures }) => figures!.time_to_convict);
  if (steps.length === 0) return undefined;
  const last = 1.05 * steps.reduce((most, { t_s }) => Math.max(most, t_s), 0.1);
  const keys = [...new Map(all.map(({ label, color }) => [label, color]))].map(
    ([label, color]): LegendKey => ({ label, color, glyph: 'dot' }),
  );
  if (steps.some(({ interval }) => interval))
    keys.push({ label: '95% interval', glyph: 'band', color: GREY });
  const panels = plans
    .filter(({ series }) => series.some(cheated))
    .map(({ title, series }): Panel => ({
      title,
      plot: (width) => ({
        height: Math.round(Math.min(300, Math.max(190, 0.55 * width))) + 44,
        marginTop: 12,
        marginRight: 16,
        marginBottom: 44,
        marginLeft: 48,
        x: {
          domain: [0, last],
          ticks: Math.max(2, Math.floor(width / 80)),
          tickFormat: (t: number) => `${figure(t)} s`,
          label: 'since the first cheat',
          labelAnchor: 'center',
          labelArrow: 'none',
        },
        y: { domain: [0, 1], ticks: 5, tickFormat: percent, tickSize: 0, label: null, grid: true },
        marks: series.filter(cheated).map((one) => marksOf(one, last)),
      }),
    }));
  return {
    title: 'Cheaters convicted by each time',
    subtitle,
    legendTitle,
    keys,
    panels,
    columns: 2,
  };
}

function marksOf({ figures, color }: ConvictionSeries, last: number): Plot.Markish {
  const steps = [{ t_s: 0, share: 0, interval: null }, ...figures!.time_to_convict];
  const rows = [...steps, { ...steps.at(-1)!, t_s: last }].map(({ t_s, share, interval }) => {
    const [low, high] = interval ?? [share, share];
    return { t_s, share, low, high };
  });
  const along = { x: 't_s', curve: 'step-after' } as const;
  return [
    Plot.areaY(rows, { ...along, y1: 'low', y2: 'high', fill: color, fillOpacity: 0.12 }),
    Plot.line(rows, { ...along, y: 'share', stroke: color, strokeWidth: 2 }),
  ];
}

import { architectureLabel } from '../../../sim/baselines/architectures.js';
import { PALETTE } from '../../svg.js';
import { convictionsOf } from '../convictions.js';
import type { Picture } from '../picture.js';
import { describeSetting, figuresOf, Sampler, type PlotGrid } from './grid.js';

const MAX_PANELS = 12;

/** A curve for each value of the first key, and a panel for each architecture and setting of the rest. */
export function sweepConvictions(grid: PlotGrid, source: string): Picture | undefined {
  const sampler = new Sampler();
  const { key, labels } = sampler.axis(grid.axes[0], PALETTE.length);
  const all = grid.settingsAfter(1).flatMap((setting) =>
    grid.architectures.map((architecture) => ({
      title: [
        grid.architectures.length > 1 && architectureLabel(architecture),
        describeSetting(setting),
      ]
        .filter(Boolean)
        .join(': '),
      series: labels.map((label, i) => ({
        label,
        color: PALETTE[i],
        figures: figuresOf(grid.at({ ...setting, [key]: label }), architecture),
      })),
    })),
  );
  const cheated = all.filter(({ series }) =>
    series.some(({ figures }) => figures?.metrics.cheaters),
  );
  const panels = sampler.some(cheated, MAX_PANELS, 'panels');
  return convictionsOf(panels, [source, ...sampler.notes].join(' '), key);
}

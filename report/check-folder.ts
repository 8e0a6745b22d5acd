// What `check --out` writes.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Profile } from '../check/profile.js';
import type { CheckResult, TrackResult } from '../check/result.js';
import { CHECK_FILES } from '../trace/folder.js';
import { plotTrack } from './check-plot.js';
import { asJson, prepareFolder, writeWhole } from './files.js';
import { asCsv } from './sheet.js';

const PLOTS = 'plots';
const PLOT_NAME = /^track-\d+-[\w-]*\.svg$/;

export class CheckFolder {
  /** The file of each track's plot, in order. */
  private readonly plots: string[] = [];

  constructor(private readonly folder: string) {
    prepareFolder(folder, PLOTS);
  }

  plot(track: TrackResult, profile: Profile): void {
    // An id is the user's text: it may repeat, or hold a path.
    const name = `track-${this.plots.length + 1}-${track.id.replace(/[^\w-]+/g, '_').slice(0, 60)}.svg`;
    writeWhole(join(this.folder, PLOTS, name), plotTrack(track, profile));
    this.plots.push(name);
  }

  finish(result: CheckResult): void {
    const { folder, plots } = this;
    const records = result.tracks.map(({ peak_accel_by_stride: peaks, ...track }, i) => ({
      ...track,
      ...Object.fromEntries(Object.entries(peaks).map(([ms, peak]) => [`peak_accel_${ms}`, peak])),
      plot: `${PLOTS}/${plots[i]}`,
    }));
    const columns = Object.keys(records[0] ?? {});
    writeWhole(join(folder, CHECK_FILES.json), asJson(result));
    writeWhole(
      join(folder, CHECK_FILES.csv),
      asCsv({ columns, rows: records.map((record) => Object.values(record)) }),
    );
    // An earlier check's plots would pass for this one's.
    const fresh = new Set(plots);
    for (const name of readdirSync(join(folder, PLOTS)))
      if (PLOT_NAME.test(name) && !fresh.has(name)) rmSync(join(folder, PLOTS, name));
  }
}

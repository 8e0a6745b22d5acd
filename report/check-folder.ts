// What `check --out` writes.
import type { Profile } from '../logs/check/profile.js';
import type { CheckResult, TrackResult } from '../logs/check/result.js';
import { CHECK_FILES } from '../logs/folder.js';
import { Output, type OutputKind } from '../io/output.js';
import { plotTrack } from './check-plot.js';
import { asJson, jsonHead, PLOT_HEAD } from './files.js';
import { asCsv } from './sheet.js';

const CHECK_OUTPUT: OutputKind = {
  command: '`check`',
  files: [
    { name: CHECK_FILES.json, head: jsonHead('tracks') },
    { name: CHECK_FILES.csv, head: /^file,id,samples,duration_s,verdict,/ },
    { folder: 'plots', name: /^track-\d+-[\w-]*\.svg$/, head: PLOT_HEAD },
  ],
};

export class CheckFolder {
  readonly output: Output;
  /** The file of each track's plot, in order. */
  private readonly plots: string[] = [];

  constructor(folder: string, reads: readonly string[]) {
    this.output = new Output(folder, CHECK_OUTPUT, reads);
  }

  plot(track: TrackResult, profile: Profile): void {
    // An id is the user's text: it may repeat, or hold a path.
    const id = track.id.replace(/[^\w-]+/g, '_').slice(0, 60);
    const name = `plots/track-${this.plots.length + 1}-${id}.svg`;
    this.output.write(name, plotTrack(track, profile));
    this.plots.push(name);
  }

  finish(result: CheckResult): void {
    const { output, plots } = this;
    const records = result.tracks.map(({ peak_accel_by_stride: peaks, ...track }, i) => ({
      ...track,
      violations: track.violations.length,
      ...Object.fromEntries(Object.entries(peaks).map(([ms, peak]) => [`peak_accel_${ms}`, peak])),
      plot: plots[i],
    }));
    output.write(CHECK_FILES.json, asJson(result));
    if (records.length === 0) return;
    const rows = records.map((record) => Object.values(record));
    output.write(CHECK_FILES.csv, asCsv({ columns: Object.keys(records[0]), rows }));
  }
}

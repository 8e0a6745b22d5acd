const MOST_LISTED = 10;

/** The warnings of many runs: each once, in the order of the runs and not of their finishing. */
export class Warnings {
  private readonly firstRun = new Map<string, number>();

  add(run: number, warnings: readonly string[]): void {
    for (const warning of warnings)
      this.firstRun.set(warning, Math.min(run, this.firstRun.get(warning) ?? run));
  }

  get list(): string[] {
    const all = [...this.firstRun]
      .sort(([a, i], [b, j]) => i - j || (a < b ? -1 : 1))
      .map(([text]) => text);
    const more = all.length - MOST_LISTED;
    return more > 0
      ? [...all.slice(0, MOST_LISTED), `and ${more} more of the runs' warnings`]
      : all;
  }
}

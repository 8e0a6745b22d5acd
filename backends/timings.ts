/** A trial lasts until the entrant is warm, which for a GPU takes some calls and some time. */
const TRIAL = { leastCalls: 4, leastMs: 10, mostCalls: 24, mostMs: 200 };
/** An entrant's time is the median of this many of its latest. */
const MEMORY = 3;
/** The losers are tried again after this many calls, in case they lost by chance or things have changed. */
const REMATCH_AFTER = { first: 64, most: 1024 };

interface Form {
  /** Since its trial began. */
  calls: number;
  totalMs: number;
  /** In ms a sample. */
  latest: number[];
}

/** Which entrant is fastest at one kind of call, and which should get the next. */
export class Timings<Entrant> {
  private readonly forms = new Map<Entrant, Form>();
  /** The leader's calls since the last rematch. The next comes after `term`, which doubles. */
  private led = 0;
  private term = REMATCH_AFTER.first;

  pick(entrants: readonly Entrant[]): { entrant: Entrant; trial: boolean } {
    const onTrial = entrants.find((entrant) => !tried(this.formOf(entrant)));
    if (onTrial) return { entrant: onTrial, trial: true };

    const time = (entrant: Entrant): number => lowMedian(this.formOf(entrant).latest);
    const [leader, ...losers] = entrants.toSorted((a, b) => time(a) - time(b));
    if (++this.led === this.term) {
      for (const loser of losers) this.forms.delete(loser);
      this.led = 0;
      this.term = Math.min(2 * this.term, REMATCH_AFTER.most);
    }
    return { entrant: leader, trial: false };
  }

  record(entrant: Entrant, ms: number, samples: number): void {
    const form = this.formOf(entrant);
    form.calls++;
    form.totalMs += ms;
    if (form.latest.push(ms / samples) > MEMORY) form.latest.shift();
  }

  private formOf(entrant: Entrant): Form {
    let form = this.forms.get(entrant);
    if (!form) this.forms.set(entrant, (form = { calls: 0, totalMs: 0, latest: [] }));
    return form;
  }
}

function tried({ calls, totalMs }: Form): boolean {
  if (calls >= TRIAL.mostCalls || totalMs >= TRIAL.mostMs) return true;
  return calls >= TRIAL.leastCalls && totalMs >= TRIAL.leastMs;
}

function lowMedian(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
}

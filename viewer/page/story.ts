import type { Mark, MatchInfo, Truth, VerdictSummary } from '../api.js';
import { get } from './client.js';
import type { Looks } from './scene/ships.js';
import { standingsAt } from '../standings.js';

/** What has happened in a match, apart from the flying. */
export class Story {
  marks: Mark[] = [];
  verdicts: VerdictSummary[] = [];
  piloted = new Set<number>();
  /** Counts changes, so that what is drawn from the story knows when it is stale. */
  edition = 0;
  private wholeTruth: Truth = { peers: [], deeds: [] };
  private truthShown = true;
  private last?: { tick: number; edition: number; looks: Required<Looks> };

  constructor(readonly info: MatchInfo) {}

  /** Undefined while it is hidden. */
  get truth(): Truth | undefined {
    return this.truthShown ? this.wholeTruth : undefined;
  }

  showTruth(shown: boolean): void {
    this.truthShown = shown;
    this.edition++;
  }

  async load(): Promise<void> {
    [this.marks, this.wholeTruth, this.verdicts] = await Promise.all([
      get<Mark[]>('marks'),
      get<Truth>('truth'),
      get<VerdictSummary[]>('verdicts'),
    ]);
    this.verdicts.sort((a, b) => a.tick - b.tick || a.peer - b.peer);
    this.edition++;
  }

  seat(piloted: number[]): void {
    this.piloted = new Set(piloted);
    this.edition++;
  }

  /** What a peer was told to do wrong, while the truth is shown. Empty for an honest one. */
  role(peer: number): string {
    const { cheat, lie } = this.truth?.peers[peer] ?? {};
    return [cheat, lie].filter(Boolean).join(', ');
  }

  /** The same object for as long as nothing can have changed. */
  looksAt(moment: number): Required<Looks> {
    const { edition, marks, info } = this;
    const tick = Math.floor(moment);
    if (this.last?.tick === tick && this.last.edition === edition) return this.last.looks;
    const peersOf = (events: { tick: number; peer: number }[], since: number) =>
      new Set(events.filter((one) => one.tick > since && one.tick <= tick).map(({ peer }) => peer));
    const looks = {
      standings: standingsAt(marks, info.ships.length, tick),
      disputed: peersOf(
        marks.filter(({ kind }) => kind === 'dispute'),
        tick - info.epoch_ticks,
      ),
      guilty: peersOf(this.truth?.deeds ?? [], -1),
    };
    this.last = { tick, edition, looks };
    return looks;
  }
}

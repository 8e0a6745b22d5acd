import type { Mark, MatchInfo, Place, Truth, VerdictSummary } from '../api.js';
import { get } from './client.js';
import type { ShipStyles } from './scene/ships.js';
import { standingsAt } from '../standings.js';

/** The match's marks, verdicts, podium and ground truth: everything but the flights. */
export class Story {
  marks: Mark[] = [];
  verdicts: VerdictSummary[] = [];
  podium: Place[] = [];
  piloted = new Set<number>();
  /** Counts changes, so that a panel can tell when it is stale. */
  version = 0;
  private wholeTruth: Truth = { peers: [], deeds: [] };
  private truthShown = true;
  private last?: { tick: number; version: number; styles: Required<ShipStyles> };

  constructor(readonly info: MatchInfo) {}

  /** The ground truth, or undefined while it is hidden. */
  get truth(): Truth | undefined {
    return this.truthShown ? this.wholeTruth : undefined;
  }

  showTruth(shown: boolean): void {
    this.truthShown = shown;
    this.version++;
  }

  async load(): Promise<void> {
    [this.marks, this.wholeTruth, this.verdicts, this.podium] = await Promise.all([
      get<Mark[]>('marks'),
      get<Truth>('truth'),
      get<VerdictSummary[]>('verdicts'),
      get<Place[]>('podium'),
    ]);
    this.verdicts.sort((a, b) => a.tick - b.tick || a.peer - b.peer);
    this.version++;
  }

  seat(piloted: number[]): void {
    this.piloted = new Set(piloted);
    this.version++;
  }

  /** What a peer was told to do wrong, while the truth is shown. Empty for an honest one. */
  role(peer: number): string {
    const { cheat, lie } = this.truth?.peers[peer] ?? {};
    return [cheat, lie].filter(Boolean).join(', ');
  }

  /** Returns the same object for as long as nothing can have changed, so callers can skip a redraw. */
  stylesAt(moment: number): Required<ShipStyles> {
    const { version, marks, info } = this;
    const tick = Math.floor(moment);
    if (this.last?.tick === tick && this.last.version === version) return this.last.styles;
    const peersOf = (events: { tick: number; peer: number }[], since: number) =>
      new Set(events.filter((one) => one.tick > since && one.tick <= tick).map(({ peer }) => peer));
    const styles = {
      standings: standingsAt(marks, info.ships.length, tick),
      disputed: peersOf(
        marks.filter(({ kind }) => kind === 'dispute'),
        tick - info.epoch_ticks,
      ),
      guilty: peersOf(this.truth?.deeds ?? [], -1),
    };
    this.last = { tick, version, styles };
    return styles;
  }
}

import type { AnyMatch } from '../../games/open.js';
import type { Note } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import { matchName, type Architecture } from '../baselines/architectures.js';
import { isHonest, matchOf, type Participants } from '../participants/participants.js';
import type { Hooks } from '../play/play.js';
import { countUndelivered, observersOf } from '../play/play.js';
import { nodesOn, setupOf, type MatchSetup } from '../play/setup.js';
import type { Fault } from '../scenario/adversaries.js';
import type { Played } from '../score/played.js';
import { UNREPORTED } from '../score/truth.js';
import { unpack } from './chains.js';
import type { ShardHandle } from './handle.js';
import type { Report } from './messages.js';
import { addTotals } from './totals.js';

/** Merges the reports of a match's shards into what one process would have seen of it. */
export class ReportMerger {
  private readonly match: AnyMatch;
  private readonly setup: MatchSetup;
  private readonly observers: ReturnType<typeof observersOf>;
  private readonly latest = new Map<ShardHandle, Report>();
  /** Notes wait here until every shard has reported past them, so that they are observed in time order. */
  private waiting: [node: number, note: Note, atMs: number][] = [];
  private observedMs = 0;
  /** The reports in which all shards were first quiet. */
  private firstQuiet?: Set<Report>;

  constructor(
    participants: Participants,
    architecture: Architecture,
    private readonly handles: readonly ShardHandle[],
    hooks: Hooks,
    /** The shard that runs a baseline's server and proxies. */
    private readonly server?: ShardHandle,
  ) {
    this.match = matchOf(participants);
    this.setup = setupOf(participants, architecture, this.match);
    this.observers = observersOf(this.setup, this.match, hooks);
    for (const handle of handles) {
      const chains = new Map<number, Bytes[]>();
      handle.onPage = (chain, page) => {
        if (!chains.get(chain)?.push(page)) chains.set(chain, [page]);
      };
      handle.onReport = (report) => this.add(handle, report, chains);
    }
  }

  get backends(): string[] {
    return [...this.latest.values()].flatMap(({ backend }) => backend.split('+'));
  }

  nodesOf(handle: ShardHandle): number[] {
    const all = Array.from({ length: nodesOn(this.setup) }, (_, node) => node);
    return [...handle.peers, ...(handle === this.server ? all.slice(this.match.peers) : [])];
  }

  /** Observes the notes that are due. True once the match is over. */
  catchUp(): boolean {
    const reports = this.handles
      .filter(({ lost }) => !lost)
      .map((handle) => this.latest.get(handle));
    const times = reports.map((report) => report?.elapsedMs ?? 0);
    this.observeUntil(Math.min(...times));
    this.observers.progress(Math.max(0, ...times));
    // A packet may wake a shard after its report, so each must report quiet again after all have.
    if (!reports.every((report): report is Report => report?.quiet === true)) {
      this.firstQuiet = undefined;
      return false;
    }
    const firstQuiet = (this.firstQuiet ??= new Set(reports));
    return reports.every((report) => !firstQuiet.has(report));
  }

  close(interrupted: boolean, warn: (message: string) => void): Played {
    const { setup, match } = this;
    this.observeUntil(Infinity);
    const reports = [...this.latest.values()];
    const most = (of: (report: Report) => number): number => Math.max(0, ...reports.map(of));
    const losses = this.handles.filter((handle) => handle.lost && !this.latest.get(handle)?.quiet);
    const load = {
      worstLagMs: most((report) => report.load.worstLagMs),
      busyShare: most((report) => report.load.busyShare),
      // Dials to a shard that has stalled hold up the rest, however fast the machine.
      missedDials: losses.length > 0 ? 0 : most((report) => report.load.missedDials ?? 0),
    };
    const outcome = { elapsedMs: most(({ elapsedMs }) => elapsedMs), load };
    const { observations } = this.observers;
    const participants = losses.reduce(
      (participants, handle) => this.withLoss(participants, handle, warn),
      setup.participants,
    );
    const played = {
      ...setup,
      participants,
      match,
      ...addTotals(setup, reports),
      observations,
      outcome,
      interrupted,
    };
    const slowest = this.handles.find(
      (handle) => this.latest.get(handle)?.load.worstLagMs === load.worstLagMs,
    )?.machine;
    const name = matchName(setup.architecture);
    const partitioned = most((report) => report.load.silences ?? 0) > 0;
    if (partitioned && losses.length === 0)
      warn(
        `during the ${name}, some peers got no answer from another machine for seconds on end, and the delays include that outage`,
      );
    const serverLost = losses.some((handle) => handle === this.server);
    if (serverLost) warn(`the ${name} lost its server too, which counts as crashed from then on`);
    return countUndelivered(
      { ...played, disturbed: partitioned || losses.length > 0, slowest },
      serverLost,
    );
  }

  private add(handle: ShardHandle, report: Report, chains: ReadonlyMap<number, Bytes[]>): void {
    if (!report.quiet) this.firstQuiet = undefined;
    this.latest.set(handle, report);
    for (const [node, note, atMs] of report.notes)
      this.waiting.push([node, unpack(note, chains), atMs]);
    for (const misbehaviour of report.misbehaviours) this.setup.truth.record(misbehaviour);
  }

  private observeUntil(limitMs: number): void {
    if (limitMs <= this.observedMs && limitMs < Infinity) return;
    this.observedMs = limitMs;
    const due = this.waiting.filter(([, , atMs]) => atMs <= limitMs);
    this.waiting = this.waiting.filter(([, , atMs]) => atMs > limitMs);
    for (const note of due.sort((a, b) => a[2] - b[2])) this.observers.observe(...note);
  }

  /** The peers of a lost shard have crashed for good, at its last report. */
  private withLoss(
    participants: Participants,
    handle: ShardHandle,
    warn: (message: string) => void,
  ): Participants {
    const atMs = Math.min(this.latest.get(handle)?.elapsedMs ?? 0, this.setup.horizonMs);
    const { peers } = handle;
    // Rounded down, so that it cannot fall past the horizon.
    const start = Math.floor(atMs) / 1000;
    const crash: Fault = { fault: 'crash', count: peers.length, start, duration: Infinity };
    const { truth } = this.setup;
    const { observations } = this.observers;
    const { views } = observations;
    for (const peer of peers) {
      observations.forgetUnsigned(peer);
      const entry = participants.roster[peer];
      const convicted = views.some(({ convictedMs }) => convictedMs.has(peer));
      const recorded = truth.misbehaviours.some((misbehaviour) => misbehaviour.peer === peer);
      if ((isHonest(entry) && !entry.route) || !convicted || recorded) continue;
      truth.record({ kind: 'mischief', peer, what: UNREPORTED, atMs });
      warn(
        `peer ${peer} was convicted and may well have deserved it, but the record of what it did was lost with its machine, so it counts neither as caught nor as falsely convicted`,
      );
    }
    const roster = participants.roster.map((entry, peer) =>
      peers.includes(peer) ? { ...entry, faults: [...entry.faults, crash] } : entry,
    );
    return { ...participants, roster };
  }
}

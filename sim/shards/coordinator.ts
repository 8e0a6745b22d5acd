import { setTimeout as sleep } from 'node:timers/promises';
import { equals } from 'uint8arrays/equals';
import { InputError } from '../../io/input-error.js';
import { machineMs } from '../../net/libp2p/machine-time.js';
import type { Bytes } from '../../protocol/crypto.js';
import { hasServer, matchName, type Architecture } from '../baselines/architectures.js';
import { matchOf, type Participants } from '../participants/participants.js';
import type { Hooks } from '../play/play.js';
import type { Played } from '../score/played.js';
import type { ShardHandle } from './handle.js';
import type { Answer, Order } from './messages.js';
import { ReportMerger } from './report-merger.js';

const POLL_MS = 10;

export interface Timing {
  /** How far ahead a match's start is set, so that the order reaches every shard first. */
  leadMs: number;
  /** In a match, a shard that makes no report within this is lost. */
  patienceMs: number;
  /** The same between matches, where loading and compiling can hold a process up. */
  setupPatienceMs: number;
  /** After Ctrl-C, a shard that has not made its last report within this is lost. */
  lastReportMs: number;
  /** Whether the others play on when a shard is lost. */
  survivesLoss: boolean;
}

/** Leads shards through the lobby and the matches. No packet of a match passes through it. */
export class Coordinator {
  private readonly backends = new Set<string>();
  private readonly reportedLost = new Set<ShardHandle>();
  private matches = 0;

  /** `handles` are in the order of their peers. */
  constructor(
    private readonly handles: readonly ShardHandle[],
    private readonly timing: Timing,
    private readonly warn: (message: string) => void,
  ) {}

  get backend(): string {
    return [...this.backends].join('+');
  }

  /**
   * Passes on every commitment, and only then asks for the links. Each shard writes the charter for
   * itself, and must come to the one of `castFrom`. Undefined if `signal` fires first.
   */
  async holdLobby(
    castFrom: (applications: Bytes[], links: Bytes[]) => Participants,
    signal?: AbortSignal,
  ): Promise<Participants | undefined> {
    const ask = async <Type extends Order['type']>(
      orderFor: (handle: ShardHandle) => Order & { type: Type },
    ): Promise<Answer<Type>[]> => {
      const answers = await this.ask<Type>(orderFor, signal);
      const loss = this.handles.find(({ lost }) => lost)?.loss;
      if (loss && !signal?.aborted) {
        const problem = `it was lost while the lobby was held (${loss.why})`;
        throw new InputError({ source: loss.what }, problem);
      }
      return answers;
    };
    const applied = await ask(({ peers }) => ({ type: 'apply', peers: [...peers] }));
    const applications = applied.flatMap((answer) => answer.applications);
    const revealed = await ask(() => ({ type: 'reveal', applications }));
    const links = revealed.flatMap((answer) => answer.links);
    const sealed = await ask(() => ({ type: 'seal', links }));
    if (signal?.aborted) return undefined;
    const participants = castFrom(applications, links);
    const { id } = matchOf(participants);
    const odd = sealed.findIndex(({ matchId }) => !equals(matchId, id));
    if (odd < 0) return participants;
    throw new InputError(
      { source: this.handles[odd].machine ?? participants.scenario.name },
      'its peers came to another charter; a track, a plug-in, its shader or the game must differ, or have changed',
    );
  }

  async play(
    participants: Participants,
    architecture: Architecture,
    hooks: Hooks,
  ): Promise<Played> {
    const { signal } = hooks;
    const server = hasServer(architecture) ? this.present.at(0) : undefined;
    const merger = new ReportMerger(participants, architecture, this.handles, hooks, server);
    await this.connect(architecture, server, signal);
    if (!signal?.aborted && !this.broken) {
      const originMs = machineMs() + this.timing.leadMs;
      await this.ask(() => ({ type: 'start', originMs }), signal);
      await this.follow(merger, signal);
      await this.stop(signal);
    }
    for (const name of merger.backends) this.backends.add(name);
    this.warnOfLosses(architecture);
    return merger.close((signal?.aborted ?? false) || this.broken, this.warn);
  }

  private get present(): ShardHandle[] {
    return this.handles.filter(({ lost }) => !lost);
  }

  /** Whether too few shards are left to play on. */
  private get broken(): boolean {
    return this.present.length < (this.timing.survivesLoss ? 1 : this.handles.length);
  }

  /** Returns when the match is over. A lost shard may still be running, so the others are told to ignore it. */
  private async follow(merger: ReportMerger, signal?: AbortSignal): Promise<void> {
    let forgotten = 0;
    await this.until(() => {
      this.giveUpSilent(this.present, this.timing.patienceMs);
      const nodes = this.handles.flatMap((handle) => (handle.lost ? merger.nodesOf(handle) : []));
      if (nodes.length > forgotten)
        for (const handle of this.present) handle.send({ type: 'forget', nodes });
      forgotten = nodes.length;
      return this.broken || merger.catchUp();
    }, signal);
  }

  /** Silence is counted in polls, not by the clock, so that a pause of this process loses no shard. */
  private giveUpSilent(handles: readonly ShardHandle[], patienceMs: number): void {
    for (const handle of handles) {
      handle.silentMs += POLL_MS;
      if (handle.silentMs > patienceMs) handle.lose(`it made no report for ${patienceMs / 1000} s`);
    }
  }

  private warnOfLosses(architecture: Architecture): void {
    for (const handle of this.handles) {
      if (!handle.loss || this.reportedLost.has(handle)) continue;
      this.reportedLost.add(handle);
      const { what, why } = handle.loss;
      const outcome = this.timing.survivesLoss
        ? 'its peers count as crashed from then on'
        : 'the run ends there';
      this.warn(`${what} was lost during the ${matchName(architecture)} (${why}), so ${outcome}`);
    }
  }

  private async connect(
    architecture: Architecture,
    server: ShardHandle | undefined,
    signal?: AbortSignal,
  ): Promise<void> {
    const listening = await this.ask(
      (handle) => ({ type: 'listen', architecture, trusted: handle === server }),
      signal,
    );
    const addresses = listening.flatMap((answer) => answer.addresses);
    await this.ask(() => ({ type: 'introduce', addresses }), signal);
    await this.ask(() => ({ type: 'connect' }), signal);
    const first = this.matches++ === 0;
    for (const { answer, machine = 'network' } of this.present) {
      if (signal?.aborted || answer?.type !== 'connect' || !answer.problem) continue;
      // Once a match has been played, its result is worth more than a refusal.
      if (first) throw new InputError({ source: machine }, answer.problem);
      this.warn(`${machine}: before the ${architecture} baseline, it ${answer.problem}`);
    }
  }

  private async stop(signal?: AbortSignal): Promise<void> {
    for (const handle of this.present) handle.send({ type: 'stop' });
    const awaited = (): ShardHandle[] =>
      this.present.filter(({ answer }) => answer?.type !== 'stop');
    await this.awaitAnswers(awaited, this.timing.patienceMs, signal);
    await this.until(() => awaited().length === 0, AbortSignal.timeout(this.timing.lastReportMs));
    for (const handle of awaited()) handle.lose('it made no last report');
  }

  /** The answers of the shards that are still present. None, if `signal` has fired. */
  private async ask<Type extends Order['type']>(
    orderFor: (handle: ShardHandle) => Order & { type: Type },
    signal?: AbortSignal,
  ): Promise<Answer<Type>[]> {
    if (signal?.aborted) return [];
    const asked = new Map<ShardHandle, Type>();
    for (const handle of this.present) {
      const order = orderFor(handle);
      asked.set(handle, order.type);
      handle.send(order);
    }
    const answered = (handle: ShardHandle): boolean => handle.answer?.type === asked.get(handle);
    const awaited = (): ShardHandle[] => this.present.filter((handle) => !answered(handle));
    await this.awaitAnswers(awaited, this.timing.setupPatienceMs, signal);
    return signal?.aborted ? [] : this.present.map(({ answer }) => answer as Answer<Type>);
  }

  /** Returns once each awaited shard has answered or been given up. */
  private awaitAnswers(
    awaited: () => ShardHandle[],
    patienceMs: number,
    signal?: AbortSignal,
  ): Promise<void> {
    return this.until(() => {
      this.giveUpSilent(awaited(), patienceMs);
      return awaited().length === 0;
    }, signal);
  }

  /** Throws as soon as any shard has failed. */
  private async until(done: () => boolean, signal?: AbortSignal): Promise<void> {
    for (;;) {
      for (const { failure } of this.handles) if (failure) throw failure;
      if (signal?.aborted || done()) return;
      await sleep(POLL_MS);
    }
  }
}

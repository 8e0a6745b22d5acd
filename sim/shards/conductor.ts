import { setTimeout as sleep } from 'node:timers/promises';
import { equals } from 'uint8arrays/equals';
import { machineMs } from '../../net/libp2p/wall-clock.js';
import type { Bytes } from '../../protocol/crypto.js';
import { InputError } from '../../trace/input.js';
import { matchName, type Architecture } from '../assemble.js';
import { matchOf, type Cast } from '../cast.js';
import type { Hooks, Played } from '../play.js';
import type { Desk } from './desk.js';
import { Ledger } from './ledger.js';
import type { Answer, Order } from './messages.js';

const POLL_MS = 10;

export interface Pace {
  /** Enough for an order to reach every shard. */
  leadMs: number;
  /** In a match, a shard that makes no report within this is lost. */
  patienceMs: number;
  /** The same between matches, where loading and compiling can hold a process up. */
  setupPatienceMs: number;
  /** After Ctrl-C, a shard that has not made its last report within this is lost. */
  lastWordsMs: number;
  /** Whether the others play on when a shard is lost. */
  outlivesLoss: boolean;
}

/** Leads shards through the lobby and the matches. No packet of a match passes through it. */
export class Conductor {
  private readonly backends = new Set<string>();
  private readonly mourned = new Set<Desk>();
  private matches = 0;

  /** `desks` are in the order of their peers. */
  constructor(
    private readonly desks: readonly Desk[],
    private readonly pace: Pace,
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
    castFrom: (applications: Bytes[], links: Bytes[]) => Cast,
    signal?: AbortSignal,
  ): Promise<Cast | undefined> {
    const ask = async <Type extends Order['type']>(
      orderFor: (desk: Desk) => Order & { type: Type },
    ): Promise<Answer<Type>[]> => {
      const answers = await this.ask<Type>(orderFor, signal);
      const loss = this.desks.find(({ lost }) => lost)?.loss;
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
    const cast = castFrom(applications, links);
    const { id } = matchOf(cast);
    const odd = sealed.findIndex(({ matchId }) => !equals(matchId, id));
    if (odd < 0) return cast;
    throw new InputError(
      { source: this.desks[odd].machine ?? cast.scenario.name },
      'its peers came to another charter; a track, a plug-in or its shader must differ, or have changed',
    );
  }

  async play(cast: Cast, architecture: Architecture, hooks: Hooks): Promise<Played> {
    const { signal } = hooks;
    const server = architecture === 'peers' ? undefined : this.present.at(0);
    const ledger = new Ledger(cast, architecture, this.desks, hooks, server);
    await this.connect(architecture, server, signal);
    if (!signal?.aborted && !this.broken) {
      const originMs = machineMs() + this.pace.leadMs;
      await this.ask(() => ({ type: 'start', originMs }), signal);
      await this.follow(ledger, signal);
      await this.stop(signal);
    }
    for (const name of ledger.backends) this.backends.add(name);
    this.tellOfLosses(architecture);
    return ledger.close((signal?.aborted ?? false) || this.broken, this.warn);
  }

  private get present(): Desk[] {
    return this.desks.filter(({ lost }) => !lost);
  }

  /** Whether too few shards are left to play on. */
  private get broken(): boolean {
    return this.present.length < (this.pace.outlivesLoss ? 1 : this.desks.length);
  }

  /** Until the match is over. A lost shard may still be running, so the others are told to shun it. */
  private async follow(ledger: Ledger, signal?: AbortSignal): Promise<void> {
    let shunned = 0;
    await this.until(() => {
      this.giveUpSilent(this.present, this.pace.patienceMs);
      const nodes = this.desks.flatMap((desk) => (desk.lost ? ledger.nodesOf(desk) : []));
      if (nodes.length > shunned)
        for (const desk of this.present) desk.give({ type: 'forget', nodes });
      shunned = nodes.length;
      return this.broken || ledger.catchUp();
    }, signal);
  }

  /** Counted in polls and not by the clock, so that a pause of our own is not held against them. */
  private giveUpSilent(desks: readonly Desk[], patienceMs: number): void {
    for (const desk of desks) {
      desk.silentMs += POLL_MS;
      if (desk.silentMs > patienceMs) desk.lose(`it made no report for ${patienceMs / 1000} s`);
    }
  }

  private tellOfLosses(architecture: Architecture): void {
    for (const desk of this.desks) {
      if (!desk.loss || this.mourned.has(desk)) continue;
      this.mourned.add(desk);
      const { what, why } = desk.loss;
      const outcome = this.pace.outlivesLoss
        ? 'its peers count as crashed from then on'
        : 'the run ends there';
      this.warn(`${what} was lost during the ${matchName(architecture)} (${why}), so ${outcome}`);
    }
  }

  private async connect(
    architecture: Architecture,
    server: Desk | undefined,
    signal?: AbortSignal,
  ): Promise<void> {
    const listening = await this.ask(
      (desk) => ({ type: 'listen', architecture, trusted: desk === server }),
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
    for (const desk of this.present) desk.give({ type: 'stop' });
    const awaited = (): Desk[] => this.present.filter(({ answer }) => answer?.type !== 'stop');
    await this.heard(awaited, this.pace.patienceMs, signal);
    await this.until(() => awaited().length === 0, AbortSignal.timeout(this.pace.lastWordsMs));
    for (const desk of awaited()) desk.lose('it made no last report');
  }

  /** The answers of those that are still present. None, if `signal` has fired. */
  private async ask<Type extends Order['type']>(
    orderFor: (desk: Desk) => Order & { type: Type },
    signal?: AbortSignal,
  ): Promise<Answer<Type>[]> {
    if (signal?.aborted) return [];
    const asked = new Map<Desk, Type>();
    for (const desk of this.present) {
      const order = orderFor(desk);
      asked.set(desk, order.type);
      desk.give(order);
    }
    const answered = (desk: Desk): boolean => desk.answer?.type === asked.get(desk);
    const awaited = (): Desk[] => this.present.filter((desk) => !answered(desk));
    await this.heard(awaited, this.pace.setupPatienceMs, signal);
    return signal?.aborted ? [] : this.present.map(({ answer }) => answer as Answer<Type>);
  }

  /** Until none is awaited, because each has answered or been given up. */
  private heard(awaited: () => Desk[], patienceMs: number, signal?: AbortSignal): Promise<void> {
    return this.until(() => {
      this.giveUpSilent(awaited(), patienceMs);
      return awaited().length === 0;
    }, signal);
  }

  /** Throws as soon as any shard has failed. */
  private async until(done: () => boolean, signal?: AbortSignal): Promise<void> {
    for (;;) {
      for (const { failure } of this.desks) if (failure) throw failure;
      if (signal?.aborted || done()) return;
      await sleep(POLL_MS);
    }
  }
}

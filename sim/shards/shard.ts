import { randomBytes } from 'node:crypto';
import type { Backend } from '../../backends/backend.js';
import { HASH_BYTES, type Bytes } from '../../protocol/crypto.js';
import { ProtocolError } from '../../protocol/limits.js';
import {
  credentialsOf,
  matchOf,
  participantsIn,
  secretFor,
  setUpMatch,
  type Credentials,
  type Participants,
  type Setup,
} from '../participants/participants.js';
import { closeBackends, openBackends } from '../play/backends.js';
import { warmUp } from '../play/warm-up.js';
import type { Scenario } from '../scenario/schema.js';
import { failureOf } from './failure.js';
import type { Answer, Order, Port, ShardMessage } from './messages.js';
import { ShardRun } from './shard-run.js';

const HEARTBEAT_MS = 1000;

/** A shard's settings. They come from its own machine, and no order can change them. */
export interface ShardConfig {
  scenario: Scenario;
  /** Where its nodes listen. */
  ip: string;
  /** Seeded secrets give the same charter as a match in one process. Fresh ones are random and private. */
  secrets: 'seeded' | 'fresh';
}

/** The peers of one process. It takes part in the lobby for them, and then plays each match. */
export class Shard implements Port {
  private readonly closed = new AbortController();
  private readonly credentials: Credentials[] = [];
  private working: Promise<void> = Promise.resolve();
  private setup?: Setup;
  private participants?: Participants;
  private ownBackends: Backend[] = [];
  private run?: ShardRun;

  constructor(
    private readonly config: ShardConfig,
    private readonly emit: (message: ShardMessage) => void,
    /** Without this, the shard opens its own. */
    private readonly lentBackends?: readonly Backend[],
  ) {}

  submit(order: Order): void {
    // No heartbeat during `stop`, so that a shard that hangs there is given up.
    const heartbeat =
      order.type === 'stop' ? undefined : setInterval(this.emit, HEARTBEAT_MS, { type: 'busy' });
    this.working = this.working
      .then(async () =>
        this.closed.signal.aborted ? undefined : this.emit(await this.execute(order)),
      )
      .catch(this.fail)
      .finally(() => clearInterval(heartbeat));
  }

  async close(): Promise<void> {
    this.closed.abort();
    // Closing ends the dials that an order may be waiting on, and that order may start more nodes.
    await this.run?.close();
    await this.working;
    await this.run?.close();
    await closeBackends(this.ownBackends);
  }

  private async execute(order: Order): Promise<Answer> {
    const { type } = order;
    switch (type) {
      case 'apply':
        return { type, applications: await this.apply(order.peers) };
      case 'reveal':
        return { type, links: this.setup!.lobby.lock(order.applications) };
      case 'seal':
        return { type, matchId: await this.seal(order.links) };
      case 'listen': {
        await this.run?.close();
        const participants = this.participants!;
        const roster = this.credentials.map((own) => ({
          ...participants.roster[own.identity.index],
          ...own,
        }));
        this.run = await ShardRun.prepare({
          ...order,
          participants,
          roster,
          ip: this.config.ip,
          backends: this.lentBackends ?? this.ownBackends,
          secretOf: this.secretOf,
          emit: this.emit,
          signal: this.closed.signal,
        });
        return { type, addresses: await this.run.cluster.listen() };
      }
      case 'introduce':
        this.run!.introduce(order.addresses);
        return { type };
      case 'connect':
        return { type, problem: await this.run!.cluster.connect() };
      case 'start':
        this.run!.start(order.originMs, this.fail);
        return { type };
      case 'forget':
        this.run!.cluster.forget(order.nodes);
        return { type };
      case 'stop':
        this.emit(this.run!.report());
        await this.run!.close();
        return { type };
    }
  }

  private async apply(peers: readonly number[]): Promise<Bytes[]> {
    // A second lobby could be locked by someone who had seen the first one's links.
    if (this.setup) throw new ProtocolError('the lobby is held only once');
    const { scenario } = this.config;
    const { lobby, newcomers } = (this.setup = await setUpMatch(scenario));
    for (const peer of peers)
      this.credentials.push(await credentialsOf(scenario, peer, this.secretOf));
    const applications = this.credentials.map(({ identity }) => lobby.apply(identity));
    // A newcomer runs beside the founder whose part it takes.
    this.credentials.push(
      ...newcomers.filter(({ identity }) => peers.includes(identity.index % scenario.peers)),
    );
    return applications;
  }

  private async seal(links: readonly Bytes[]): Promise<Bytes> {
    this.participants = participantsIn(this.setup!, this.setup!.lobby.close(links));
    const match = matchOf(this.participants);
    const warn = (message: string): void => this.emit({ type: 'warning', message });
    if (!this.lentBackends)
      this.ownBackends = await openBackends(this.config.scenario, match.game, warn);
    await warmUp(this.config.scenario, this.closed.signal);
    return match.id;
  }

  private readonly secretOf = (purpose: string): Bytes =>
    this.config.secrets === 'fresh'
      ? new Uint8Array(randomBytes(HASH_BYTES))
      : secretFor(this.config.scenario.seed, purpose);

  private readonly fail = (error: unknown): void => {
    this.closed.abort();
    this.emit(failureOf(error));
  };
}

import type { Backend } from '../../backends/backend.js';
import { LOOPBACK } from '../../net/libp2p/address.js';
import type { Architecture } from '../baselines/architectures.js';
import type { Participants } from '../participants/participants.js';
import type { Hooks } from '../play/play.js';
import type { Played } from '../score/played.js';
import { Coordinator } from './coordinator.js';
import { ShardHandle } from './handle.js';
import type { Port } from './messages.js';
import { openShards } from './processes.js';
import { divide } from './split.js';

const TIMING = {
  leadMs: 100,
  patienceMs: 60_000,
  setupPatienceMs: 60_000,
  lastReportMs: 60_000,
  survivesLoss: false,
};

/** Some processes of this machine, which play a match and its baselines between them. */
export class ProcessPool {
  private readonly ports: Port[];
  private readonly coordinator: Coordinator;
  private lobby?: Promise<unknown>;

  constructor(
    private readonly participants: Participants,
    processes: number,
    backends: readonly Backend[],
    warn: (message: string) => void,
  ) {
    const { scenario } = participants;
    const handles = divide(0, scenario.peers, processes).map(
      (peers, shard) => new ShardHandle(peers, (order) => this.ports[shard].submit(order), warn),
    );
    const config = { scenario, ip: LOOPBACK, secrets: 'seeded' } as const;
    this.ports = openShards(
      processes,
      config,
      (shard, message) => handles[shard].receive(message),
      backends,
    );
    this.coordinator = new Coordinator(handles, TIMING, warn);
  }

  get backend(): string {
    return this.coordinator.backend;
  }

  async play(architecture: Architecture, hooks: Hooks): Promise<Played> {
    await (this.lobby ??= this.coordinator.holdLobby(() => this.participants, hooks.signal));
    return this.coordinator.play(this.participants, architecture, hooks);
  }

  async close(): Promise<void> {
    await Promise.all(this.ports.map((port) => port.close()));
  }
}

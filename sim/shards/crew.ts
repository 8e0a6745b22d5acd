import type { Backend } from '../../backends/backend.js';
import { LOOPBACK } from '../../net/libp2p/address.js';
import type { Architecture } from '../assemble.js';
import type { Cast } from '../cast.js';
import type { Hooks, Played } from '../play.js';
import { Conductor } from './conductor.js';
import { Desk } from './desk.js';
import type { Port } from './messages.js';
import { openShards } from './processes.js';
import { divide } from './split.js';

const PACE = {
  leadMs: 100,
  patienceMs: 60_000,
  setupPatienceMs: 60_000,
  lastWordsMs: 60_000,
  outlivesLoss: false,
};

/** Some processes of this machine, which play a cast's matches between them. */
export class Crew {
  private readonly ports: Port[];
  private readonly conductor: Conductor;
  private lobby?: Promise<unknown>;

  constructor(
    private readonly cast: Cast,
    processes: number,
    backend: Backend,
    warn: (message: string) => void,
  ) {
    const { scenario } = cast;
    const desks = divide(0, scenario.peers, processes).map(
      (peers, shard) => new Desk(peers, (order) => this.ports[shard].take(order), warn),
    );
    const brief = { scenario, ip: LOOPBACK, secrets: 'seeded' } as const;
    this.ports = openShards(processes, brief, (shard, word) => desks[shard].hear(word), backend);
    this.conductor = new Conductor(desks, PACE, warn);
  }

  get backend(): string {
    return this.conductor.backend;
  }

  async play(architecture: Architecture, hooks: Hooks): Promise<Played> {
    await (this.lobby ??= this.conductor.holdLobby(() => this.cast, hooks.signal));
    return this.conductor.play(this.cast, architecture, hooks);
  }

  async close(): Promise<void> {
    await Promise.all(this.ports.map((port) => port.close()));
  }
}

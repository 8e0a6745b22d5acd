import type { Ed25519PrivateKey } from '@libp2p/interface';
import type { Backend } from '../../backends/backend.js';
import { keyFromSeed } from '../../net/crypto.js';
import { endpointOf, isLoopback } from '../../net/libp2p/address.js';
import { Cluster, ELSEWHERE } from '../../net/libp2p/cluster.js';
import type { Links } from '../../net/links.js';
import type { Machine } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import { ProtocolError } from '../../protocol/limits.js';
import { assemble, type Architecture, type Player, type Stage } from '../assemble.js';
import { assembleTrusted } from '../baselines/trusted.js';
import { matchOf, type Actor, type Cast } from '../cast.js';
import { linksOf, nodesOn, stageOf } from '../play.js';
import type { Report } from './messages.js';

const REPORT_MS = 100;

export interface PerformanceParts {
  cast: Cast;
  architecture: Architecture;
  /** The peers that this process runs. */
  actors: readonly Actor[];
  /** Whether it runs a baseline's server and proxies too. */
  trusted: boolean;
  ip: string;
  backend: Backend;
  signal: AbortSignal;
  secretOf: (purpose: string) => Bytes;
}

/** One shard's part in one match. */
export class Performance {
  readonly cluster: Cluster;
  private readonly links: Links;
  private notes: Report['notes'] = [];
  private deedsReported = 0;
  private reporting?: NodeJS.Timeout;

  private constructor(
    private readonly parts: PerformanceParts,
    private readonly stage: Stage,
    private readonly players: readonly Player[],
    machines: Machine[],
    keys: ReadonlyMap<number, Ed25519PrivateKey>,
  ) {
    const { cast, actors, backend, signal, ip } = parts;
    this.links = linksOf(stage, `links/${actors[0].identity.index}`);
    this.cluster = new Cluster(
      {
        machines,
        overlay: stage.layout.overlay,
        links: this.links,
        backend,
        signal,
        timeScale: cast.scenario.network.time_scale,
        observe: (node, note, atMs) => void this.notes.push([node, note, atMs]),
      },
      keys,
      ip,
    );
  }

  static async prepare(parts: PerformanceParts): Promise<Performance> {
    const { cast, architecture, actors, trusted, secretOf } = parts;
    const match = matchOf(cast);
    const stage = stageOf(cast, architecture, match);
    const players = cast.actors.map((): Player => ({ machine: ELSEWHERE }));
    const keys = new Map<number, Ed25519PrivateKey>();
    for (const actor of actors) {
      players[actor.identity.index] = assemble(stage, actor, match);
      keys.set(actor.identity.index, actor.key);
    }
    const machines = players.map(({ machine }) => machine);
    if (trusted) machines.push(...assembleTrusted(stage, players, match));
    for (let node = match.peers; node < nodesOn(stage); node++) {
      if (trusted) keys.set(node, await keyFromSeed(secretOf(`key/server/${node - match.peers}`)));
      else machines.push(ELSEWHERE);
    }
    return new Performance(parts, stage, players, machines, keys);
  }

  /** The charter says who each peer is. The addresses say only where. Throws a ProtocolError. */
  introduce(addresses: readonly [node: number, address: string][]): void {
    const { cast, ip: own } = this.parts;
    for (const [node, address] of addresses) {
      const { ip, peerId } = endpointOf(address)!;
      if (peerId !== (cast.actors.at(node)?.id ?? peerId))
        throw new ProtocolError(`the address of peer ${node} has another key than the charter`);
      if (isLoopback(ip) !== isLoopback(own)) {
        throw new ProtocolError(
          `peers at ${own} and at ${ip} cannot reach each other; give every machine the same address of the host`,
        );
      }
    }
    this.cluster.introduce(addresses);
  }

  start(originMs: number, say: (report: Report) => void, fail: (error: unknown) => void): void {
    this.cluster.start(originMs);
    this.reporting = setInterval(() => {
      try {
        say(this.report());
      } catch (error) {
        clearInterval(this.reporting);
        fail(error);
      }
    }, REPORT_MS);
  }

  /** Throws whatever a machine has thrown. */
  report(): Report {
    const { cluster, links, notes } = this;
    const deeds = this.stage.truth.deeds.slice(this.deedsReported);
    this.deedsReported += deeds.length;
    this.notes = [];
    return {
      type: 'report',
      notes,
      deeds,
      ...cluster.outcome,
      quiet: cluster.quiet,
      backend: this.parts.backend.name,
      bytes: [...links.bytes],
      packets: { ...links.packets },
      logs: this.players.flatMap(({ logbook }, peer): Report['logs'] => {
        if (!logbook) return [];
        const { lastTick, contacts, targetsReached, arrivals } = logbook;
        return [[peer, { lastTick, contacts, targetsReached, arrivals }]];
      }),
    };
  }

  close(): Promise<void> {
    clearInterval(this.reporting);
    return this.cluster.close();
  }
}

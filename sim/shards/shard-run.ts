import type { Ed25519PrivateKey } from '@libp2p/interface';
import type { Backend } from '../../backends/backend.js';
import type { AnyMatch } from '../../games/open.js';
import { keyFromSeed } from '../../net/crypto.js';
import { endpointOf, isLoopback } from '../../net/libp2p/address.js';
import { Cluster, REMOTE_MACHINE } from '../../net/libp2p/cluster.js';
import type { Links } from '../../net/links.js';
import type { Machine } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import { ProtocolError } from '../../protocol/limits.js';
import { type Architecture } from '../baselines/architectures.js';
import { assembleTrusted } from '../baselines/trusted.js';
import { assemble, type Player } from '../participants/assemble.js';
import { matchOf, type Participant, type Participants } from '../participants/participants.js';
import { backendNames, judgeOn } from '../play/backends.js';
import { checkCostOf, linksOf, nodesOn, setupOf, type MatchSetup } from '../play/setup.js';
import { ChainSender } from './chains.js';
import type { Report, ShardMessage } from './messages.js';
import { totalsOf } from './totals.js';

const REPORT_MS = 100;

export interface ShardRunParts {
  participants: Participants;
  architecture: Architecture;
  /** The peers that this process runs. */
  roster: readonly Participant[];
  /** Whether this process runs a baseline's server and proxies too. */
  trusted: boolean;
  ip: string;
  backends: readonly Backend[];
  signal: AbortSignal;
  secretOf: (purpose: string) => Bytes;
  emit: (message: ShardMessage) => void;
}

/** One shard's part in one match. */
export class ShardRun {
  readonly cluster: Cluster;
  private readonly links: Links;
  private notes: Report['notes'] = [];
  private misbehavioursReported = 0;
  private reporting?: NodeJS.Timeout;

  private constructor(
    private readonly parts: ShardRunParts,
    private readonly setup: MatchSetup,
    match: AnyMatch,
    private readonly players: readonly Player[],
    machines: Machine[],
    keys: ReadonlyMap<number, Ed25519PrivateKey>,
  ) {
    const { participants, backends, signal, ip, emit } = parts;
    const chains = new ChainSender((chain, page) => emit({ type: 'page', chain, page }));
    this.links = linksOf(setup);
    this.cluster = new Cluster(
      {
        machines,
        overlay: setup.layout.overlay,
        links: this.links,
        judge: judgeOn(backends, match.game, match.peers),
        checkCost: checkCostOf(setup, match),
        signal,
        timeScale: participants.scenario.network.time_scale,
        observe: (node, note, atMs) => void this.notes.push([node, chains.pack(note), atMs]),
      },
      keys,
      ip,
    );
  }

  static async prepare(parts: ShardRunParts): Promise<ShardRun> {
    const { participants, architecture, roster, trusted, secretOf } = parts;
    const match = matchOf(participants);
    const setup = setupOf(participants, architecture, match);
    const players = participants.roster.map((): Player => ({ machine: REMOTE_MACHINE }));
    const keys = new Map<number, Ed25519PrivateKey>();
    for (const participant of roster) {
      players[participant.identity.index] = assemble(setup, participant, match);
      keys.set(participant.identity.index, participant.key);
    }
    const machines = players.map(({ machine }) => machine);
    if (trusted) machines.push(...assembleTrusted(setup, players, match));
    for (let node = match.peers; node < nodesOn(setup); node++) {
      if (trusted) keys.set(node, await keyFromSeed(secretOf(`key/server/${node - match.peers}`)));
      else machines.push(REMOTE_MACHINE);
    }
    return new ShardRun(parts, setup, match, players, machines, keys);
  }

  /** The charter says who each peer is. The addresses say only where. Throws a ProtocolError. */
  introduce(addresses: readonly [node: number, address: string][]): void {
    const { participants, ip: own } = this.parts;
    for (const [node, address] of addresses) {
      const { ip, peerId } = endpointOf(address)!;
      if (peerId !== (participants.roster.at(node)?.id ?? peerId))
        throw new ProtocolError(`the address of peer ${node} has another key than the charter`);
      if (isLoopback(ip) !== isLoopback(own)) {
        throw new ProtocolError(
          `peers at ${own} and at ${ip} cannot reach each other; give every machine the same address of the host`,
        );
      }
    }
    this.cluster.introduce(addresses);
  }

  start(originMs: number, fail: (error: unknown) => void): void {
    this.cluster.start(originMs);
    this.reporting = setInterval(() => {
      try {
        this.parts.emit(this.report());
      } catch (error) {
        clearInterval(this.reporting);
        fail(error);
      }
    }, REPORT_MS);
  }

  /** Throws whatever a machine has thrown. */
  report(): Report {
    const { cluster, links, notes } = this;
    const misbehaviours = this.setup.truth.misbehaviours.slice(this.misbehavioursReported);
    this.misbehavioursReported += misbehaviours.length;
    this.notes = [];
    return {
      type: 'report',
      notes,
      misbehaviours,
      ...cluster.outcome,
      quiet: cluster.quiet,
      backend: backendNames(this.parts.backends),
      ...totalsOf(links, this.players),
    };
  }

  close(): Promise<void> {
    clearInterval(this.reporting);
    return this.cluster.close();
  }
}

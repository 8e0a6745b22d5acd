// Every baseline: the architectures that the peers are compared with. docs/scenarios.md describes each.
import type { Machine } from '../../peer/machine.js';
import type { PeerParts } from '../../peer/peer.js';
import { AuthoritativeClient } from './authoritative-client.js';
import { CheckingPeer } from './checking-peer.js';
import { Client } from './client.js';
import { LockstepPeer } from './lockstep-peer.js';
import { checkingServer, simulatingServer, type TrustedParts } from './servers.js';
import type { Predicting } from './simulation.js';

export interface Baseline {
  /** Its name in reports. */
  label: string;
  /**
   * `mesh`: the peers' own mesh, with any trusted node added. `direct`: every pair, and no gossip. `star`: each
   * client is connected only to the server. `relay`: a star in which all that a client sends goes to the
   * server, through any proxies.
   */
  topology: 'mesh' | 'direct' | 'star' | 'relay';
  /** Set if the players are played from their inputs. A client then signs nothing that it could cheat in. */
  simulates?: true;
  client(parts: PeerParts, predicting: () => Predicting): Machine;
  server?(parts: TrustedParts): Machine;
}

const BASELINES = {
  central: {
    label: 'Central server',
    topology: 'relay',
    client: (parts) => new Client(parts, false),
    server: (parts) => checkingServer(parts, { mesh: false }),
  },
  'trusted-referee': {
    label: 'Trusted referee',
    topology: 'mesh',
    client: (parts) => new Client(parts, true),
    server: (parts) => checkingServer(parts, { mesh: true }),
  },
  authoritative: {
    label: 'Authoritative',
    topology: 'star',
    simulates: true,
    client: (parts, predicting) => new AuthoritativeClient(parts, predicting()),
    server: simulatingServer,
  },
  everyone: {
    label: 'Everyone checks',
    topology: 'mesh',
    client: (parts) => new CheckingPeer(parts),
  },
  lockstep: {
    label: 'Lockstep',
    topology: 'direct',
    simulates: true,
    client: (parts, predicting) => new LockstepPeer(parts, predicting()),
  },
} satisfies Record<string, Baseline>;

export type BaselineName = keyof typeof BASELINES;
export type Architecture = 'peers' | BaselineName;

export const BASELINE_NAMES = Object.keys(BASELINES) as BaselineName[];
export const ARCHITECTURES: Architecture[] = ['peers', ...BASELINE_NAMES];

export function baselineOf(architecture: Architecture): Baseline | undefined {
  return architecture === 'peers' ? undefined : BASELINES[architecture];
}

export function hasServer(architecture: Architecture): boolean {
  return baselineOf(architecture)?.server !== undefined;
}

/** Whether every peer plays every player. */
export function isLockstep(architecture: Architecture): boolean {
  return !!baselineOf(architecture)?.simulates && !hasServer(architecture);
}

export function architectureLabel(architecture: Architecture): string {
  return baselineOf(architecture)?.label ?? 'Peers';
}

/** The match of an architecture, as a message names it. */
export function matchName(architecture: Architecture): string {
  return architecture === 'peers' ? 'match' : `${architecture} baseline`;
}

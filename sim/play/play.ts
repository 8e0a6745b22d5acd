import type { Backend } from '../../backends/backend.js';
import type { AnyMatch } from '../../games/open.js';
import { keyFromSeed } from '../../net/crypto.js';
import type { Network, NetworkSetup } from '../../net/network.js';
import { virtualNetwork } from '../../net/virtual.js';
import type { Machine } from '../../peer/machine.js';
import {
  baselineOf,
  hasServer,
  isLockstep,
  type Architecture,
} from '../baselines/architectures.js';
import { assembleTrusted } from '../baselines/trusted.js';
import { assemble } from '../participants/assemble.js';
import {
  isHonest,
  matchOf,
  secretFor,
  type Participant,
  type Participants,
  type RosterEntry,
} from '../participants/participants.js';
import type { Scenario } from '../scenario/schema.js';
import { usesGossipSub } from '../scenario/transport.js';
import { Observations } from '../score/observations.js';
import type { Played } from '../score/played.js';
import { podiumOf } from '../score/podiums.js';
import { judgeOn } from './backends.js';
import { serverOutage, strikesForGood } from './faults.js';
import type { WorldStepper } from './world-stepper.js';
import type { Recorder } from './recorder.js';
import { checkCostOf, linksOf, nodesOn, setupOf, type MatchSetup } from './setup.js';
import { watchedBy, type Watcher } from './watcher.js';

export interface Hooks extends Partial<Pick<NetworkSetup, 'observe' | 'signal'>> {
  /** How far along the match is, from 0 to 1. */
  progress?(share: number): void;
}

export interface PlayOptions extends Hooks {
  /** They are dealt to the peers in turn. */
  backends: readonly Backend[];
  /** Replaces the scenario's network. The peers then share no caches. */
  network?: Network;
  recorder?: Recorder;
  /** A baseline that simulates needs one, in a match with surroundings. */
  world?: WorldStepper;
  watcher?: Watcher;
  /** Puts one more layer around a peer's machine. */
  wrap?(machine: Machine, peer: number, setup: MatchSetup, match: AnyMatch): Machine;
}

/** Plays the match once, under one architecture, in this process. */
export async function play(
  participants: Participants<Participant>,
  architecture: Architecture,
  options: PlayOptions,
): Promise<Played<Participant>> {
  const { scenario, roster } = participants;
  const [{ seed }, peers] = [scenario, roster.length];
  const match = matchOf(participants);
  // GossipSub peers share no caches, so that their cost is true. Other peers share decoding and hashing.
  const apart = options.network !== undefined || usesGossipSub(scenario);
  const ownMatch = (): AnyMatch => (apart ? matchOf(participants) : match);

  const { world, watcher } = options;
  const setup = setupOf(participants, architecture, match);
  await watcher?.begin(setup);
  const players = roster.map((participant) => assemble(setup, participant, ownMatch(), options));
  const machines = players.map(
    ({ machine }, peer) => options.wrap?.(machine, peer, setup, match) ?? machine,
  );
  const keys = roster.map(({ key }) => key);
  if (hasServer(architecture)) machines.push(...assembleTrusted(setup, players, ownMatch(), world));
  for (let node = peers; node < machines.length; node++)
    keys.push(await keyFromSeed(secretFor(seed, `key/server/${node - peers}`)));

  const links = linksOf(setup);
  const { observations, observe, progress } = observersOf(setup, match, options);
  const network = options.network ?? (await networkFor(scenario));
  const outcome = await network({
    machines,
    keys,
    overlay: setup.layout.overlay,
    links,
    judge: judgeOn(options.backends, match.game, peers),
    checkCost: checkCostOf(setup, match),
    signal: options.signal,
    timeScale: scenario.network.time_scale,
    ...(watcher ? watchedBy(watcher, scenario, { observe, progress }) : { observe, progress }),
  });
  const interrupted = options.signal?.aborted ?? false;
  const played = countUndelivered({
    ...setup,
    participants,
    match,
    // Without their machines, which would stay in memory while each baseline plays.
    players: players.map(({ flightLog }) => ({ flightLog })),
    observations,
    links,
    outcome,
    interrupted,
  });
  watcher?.end(podiumOf(played).places);
  return played;
}

/** Loading libp2p takes a while, and a virtual run has no use for it. */
async function networkFor(scenario: Scenario): Promise<Network> {
  if (scenario.network.transport === 'virtual') return virtualNetwork;
  return usesGossipSub(scenario)
    ? (await import('../../net/libp2p/gossipsub-network.js')).libp2pNetwork
    : (await import('../../net/libp2p/cluster.js')).bundledNetwork;
}

/** The scorer's observations and the caller's hooks, as one observer of the nodes' notes. */
export function observersOf(
  setup: MatchSetup,
  match: AnyMatch,
  hooks: Hooks,
): { observations: Observations } & Required<Pick<NetworkSetup, 'observe' | 'progress'>> {
  const { roster } = setup.participants;
  const { schedule } = match;
  const observations = new Observations(
    match,
    nodesOn(setup),
    // A person may turn cheater at any time, and what had been counted could not be taken back.
    (node) => node < roster.length && isHonest(roster[node]) && !roster[node].human,
    (peer) => !roster[peer].faults.some(({ fault }) => fault.startsWith('clock-')),
    roster.map(({ stay }) => stay),
  );
  const expectedMs = schedule.endMs(
    hasServer(setup.architecture) ? schedule.playEpochs : schedule.lastEpoch + 1,
  );
  return {
    observations,
    observe(node, note, atMs) {
      observations.observe(node, note, atMs);
      hooks.observe?.(node, note, atMs);
    },
    progress: (atMs) => hooks.progress?.(Math.min(1, atMs / expectedMs)),
  };
}

/** Counts the ticks that a crashed server, a stalled lockstep or a full link never delivered. Otherwise failing would improve the delays. */
export function countUndelivered<Who extends RosterEntry>(
  played: Played<Who>,
  serverLost = false,
): Played<Who> {
  const { participants, architecture, layout, horizonMs, match, observations } = played;
  const died = layout.gateways && (serverLost || serverOutage(participants.scenario, horizonMs));
  // A shed update's ticks come with their segment.
  const { overflowed, shed } = played.links.packets;
  const stalled = isLockstep(architecture) || (overflowed > shed && !match.sectors);
  if (!(died || stalled) || played.interrupted) return played;
  // The server is not charged with the ticks of clients that were ejected or never came back.
  const playing = (peer: number): boolean =>
    !(match.rules.eject && observations.views.at(match.peers)?.convictedMs.has(peer)) &&
    !participants.roster[peer].faults.some(
      (fault) => strikesForGood(fault, horizonMs) && !fault.fault.startsWith('clock-'),
    );
  observations.freshness.closeAt(horizonMs, playing, !!baselineOf(architecture)?.simulates);
  return played;
}

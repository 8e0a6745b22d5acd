import type { Backend } from '../backends/backend.js';
import { keyFromSeed } from '../net/crypto.js';
import { Links } from '../net/links.js';
import type { Network, Outcome, Setup } from '../net/network.js';
import { virtualNetwork } from '../net/virtual.js';
import { GRACE } from '../peer/inbox.js';
import type { Machine } from '../peer/machine.js';
import { LINGER_ROUNDS } from '../peer/peer.js';
import type { Match } from '../protocol/match.js';
import { assemble, type Architecture, type Stage } from './assemble.js';
import { layoutOf } from './baselines/layout.js';
import { assembleTrusted } from './baselines/trusted.js';
import {
  isHonest,
  matchOf,
  randomFor,
  secretFor,
  type Actor,
  type Cast,
  type Part,
} from './cast.js';
import { conditionsOf } from './conditions.js';
import { serverOutage, strikesForGood } from './faults.js';
import type { Log } from './gains.js';
import type { Lockstep } from './lockstep.js';
import { Observations } from './observations.js';
import type { Recorder } from './recorder.js';
import type { Scenario } from './scenario/schema.js';
import { usesGossipSub } from './scenario/transport.js';
import { Truth } from './truth.js';
import { watchedBy, type Watcher } from './watcher.js';

export interface Hooks extends Partial<Pick<Setup, 'observe' | 'signal'>> {
  /** How far along the match is, from 0 to 1. */
  progress?(share: number): void;
}

export interface PlayOptions extends Hooks {
  backend: Backend;
  /** In place of the scenario's. Its peers share nothing. */
  network?: Network;
  recorder?: Recorder;
  /** An authoritative server needs one, in a match with surroundings. */
  world?: Lockstep;
  watcher?: Watcher;
  /** Puts one more layer around a peer's machine. */
  wrap?(machine: Machine, peer: number, stage: Stage, match: Match): Machine;
}

/** One match, as it went. */
export interface Played<Who extends Part = Part> extends Stage {
  cast: Cast<Who>;
  match: Match;
  players: { logbook?: Log }[];
  observations: Observations;
  links: Links;
  outcome: Outcome;
  interrupted: boolean;
  /** A real machine was lost or cut off, which is no fault that the scenario names. */
  disturbed?: boolean;
  /** Of a hosted match: the machine whose timers ran latest. */
  slowest?: string;
}

/** Plays the cast's match once, under one architecture, in this process. */
export async function play(
  cast: Cast<Actor>,
  architecture: Architecture,
  options: PlayOptions,
): Promise<Played<Actor>> {
  const { scenario, actors } = cast;
  const { seed, peers } = scenario;
  const match = matchOf(cast);
  // A few real peers share nothing, so that their cost is true. Others share decoding and hashing.
  const apart = options.network !== undefined || usesGossipSub(scenario);
  const ownMatch = (): Match => (apart ? matchOf(cast) : match);

  const { recorder, world, watcher } = options;
  const stage = { ...stageOf(cast, architecture, match), recorder, world, watcher };
  await watcher?.begin(stage);
  const players = actors.map((actor) => assemble(stage, actor, ownMatch()));
  const machines = players.map(
    ({ machine }, peer) => options.wrap?.(machine, peer, stage, match) ?? machine,
  );
  const keys = actors.map(({ key }) => key);
  if (architecture !== 'peers') machines.push(...assembleTrusted(stage, players, ownMatch()));
  for (let node = peers; node < machines.length; node++)
    keys.push(await keyFromSeed(secretFor(seed, `key/server/${node - peers}`)));

  const links = linksOf(stage);
  const { observations, observe, progress } = watchersOf(stage, match, options);
  const network = options.network ?? (await networkFor(scenario));
  const outcome = await network({
    machines,
    keys,
    overlay: stage.layout.overlay,
    links,
    backend: options.backend,
    signal: options.signal,
    timeScale: scenario.network.time_scale,
    ...(watcher ? watchedBy(watcher, scenario, { observe, progress }) : { observe, progress }),
  });
  watcher?.end();
  const interrupted = options.signal?.aborted ?? false;
  return settled({ ...stage, cast, match, players, observations, links, outcome, interrupted });
}

/** Loading libp2p takes a while, and a virtual run has no use for it. */
async function networkFor(scenario: Scenario): Promise<Network> {
  if (scenario.network.transport === 'virtual') return virtualNetwork;
  return usesGossipSub(scenario)
    ? (await import('../net/libp2p/network.js')).libp2pNetwork
    : (await import('../net/libp2p/cluster.js')).bundledNetwork;
}

export function stageOf(cast: Cast, architecture: Architecture, { schedule }: Match): Stage {
  const endMs = schedule.endMs(schedule.lastEpoch + 1);
  return {
    cast,
    architecture,
    layout: layoutOf(cast.scenario, architecture),
    truth: new Truth(),
    horizonMs: endMs + (LINGER_ROUNDS - 1) * GRACE * schedule.epochMs,
  };
}

export function nodesOn({ cast, layout }: Stage): number {
  return cast.actors.length + layout.served.length;
}

/** `purpose` names the stream that the network's luck is drawn from. */
export function linksOf(stage: Stage, purpose = 'links'): Links {
  const { cast, horizonMs, layout } = stage;
  return new Links(
    nodesOn(stage),
    conditionsOf(cast, horizonMs, layout.served),
    randomFor(cast.scenario.seed, purpose),
  );
}

/** Whatever follows a match from outside, wherever its nodes run. */
export function watchersOf(
  stage: Stage,
  match: Match,
  hooks: Hooks,
): { observations: Observations } & Required<Pick<Setup, 'observe' | 'progress'>> {
  const { actors } = stage.cast;
  const { schedule } = match;
  const observations = new Observations(
    match,
    nodesOn(stage),
    // A person may turn cheater at any time, and what had been counted could not be taken back.
    (node) => node < actors.length && isHonest(actors[node]) && !actors[node].human,
    (peer) => !actors[peer].faults.some(({ fault }) => fault.startsWith('clock-')),
  );
  const expectedMs = schedule.endMs(
    stage.architecture === 'peers' ? schedule.lastEpoch + 1 : schedule.flightEpochs,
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

/** Counting only what arrived would make a server look the better for having died. */
export function settled<Who extends Part>(played: Played<Who>, serverLost = false): Played<Who> {
  const { cast, architecture, layout, horizonMs, match, observations } = played;
  const died = serverLost || serverOutage(cast.scenario, horizonMs);
  if (!layout.gateways || !died || played.interrupted) return played;
  // What a client that was ejected or never came back did not send is no fault of the server's.
  const playing = (peer: number): boolean =>
    !(match.rules.eject && observations.views[match.peers].convictedMs.has(peer)) &&
    !cast.actors[peer].faults.some(
      (fault) => strikesForGood(fault, horizonMs) && !fault.fault.startsWith('clock-'),
    );
  observations.freshness.closeAt(horizonMs, playing, architecture === 'authoritative');
  return played;
}

import type { Backend } from '../backends/backend.js';
import { keyFromSeed } from '../net/crypto.js';
import { Links } from '../net/links.js';
import type { Network, Outcome, Setup } from '../net/network.js';
import { virtualNetwork } from '../net/virtual.js';
import { GRACE } from '../peer/inbox.js';
import type { Machine } from '../peer/machine.js';
import { LINGER_ROUNDS } from '../peer/peer.js';
import type { Match } from '../protocol/match.js';
import { assemble, type Architecture, type Player, type Stage } from './assemble.js';
import { layoutOf } from './baselines/layout.js';
import { assembleTrusted } from './baselines/trusted.js';
import { isHonest, matchOf, randomFor, secretFor, type Cast } from './cast.js';
import { conditionsOf } from './conditions.js';
import { serverOutage, strikesForGood } from './faults.js';
import type { Lockstep } from './lockstep.js';
import { Observations } from './observations.js';
import type { Recorder } from './recorder.js';
import { Truth } from './truth.js';

export interface PlayOptions extends Partial<Pick<Setup, 'observe' | 'signal'>> {
  backend: Backend;
  recorder?: Recorder;
  /** An authoritative server needs one, in a match with surroundings. */
  world?: Lockstep;
  /** How far along the match is, from 0 to 1. */
  progress?(share: number): void;
  /** Puts one more layer around a peer's machine. */
  wrap?(machine: Machine, peer: number, stage: Stage, match: Match): Machine;
}

/** One match, as it went. */
export interface Played extends Stage {
  match: Match;
  players: Player[];
  observations: Observations;
  links: Links;
  outcome: Outcome;
  interrupted: boolean;
}

/** Plays the cast's match once, under one architecture. */
export async function play(
  cast: Cast,
  architecture: Architecture,
  options: PlayOptions,
): Promise<Played> {
  const { scenario, actors } = cast;
  const { seed, peers } = scenario;
  const match = matchOf(cast);
  const { schedule } = match;
  const real = scenario.network.transport === 'libp2p';
  // Real peers share nothing, so that their cost is true. Virtual ones share decoding and hashing.
  const ownMatch = (): Match => (real ? matchOf(cast) : match);

  const endMs = schedule.endMs(schedule.lastEpoch + 1);
  const layout = layoutOf(scenario, architecture);
  const stage = {
    cast,
    architecture,
    layout,
    truth: new Truth(),
    recorder: options.recorder,
    world: options.world,
    horizonMs: endMs + (LINGER_ROUNDS - 1) * GRACE * schedule.epochMs,
  };
  const players = actors.map((actor) => assemble(stage, actor, ownMatch()));
  const machines = players.map(
    ({ machine }, peer) => options.wrap?.(machine, peer, stage, match) ?? machine,
  );
  const keys = actors.map(({ key }) => key);
  const baseline = architecture !== 'peers';
  if (baseline) machines.push(...assembleTrusted(stage, players, ownMatch()));
  for (let node = peers; node < machines.length; node++)
    keys.push(await keyFromSeed(secretFor(seed, `key/server/${node - peers}`)));

  const links = new Links(
    machines.length,
    conditionsOf(cast, stage.horizonMs, layout.served),
    randomFor(seed, 'links'),
  );
  const observations = new Observations(
    match,
    machines.length,
    (node) => node < peers && isHonest(actors[node]),
    (peer) => !actors[peer].faults.some(({ fault }) => fault.startsWith('clock-')),
  );
  const expectedMs = baseline ? schedule.endMs(schedule.flightEpochs) : endMs;
  // Loading libp2p takes a while, and a virtual run has no use for it.
  const network: Network = real
    ? (await import('../net/libp2p/network.js')).libp2pNetwork
    : virtualNetwork;
  const outcome = await network({
    machines,
    keys,
    overlay: layout.overlay,
    links,
    backend: options.backend,
    signal: options.signal,
    observe(node, note, atMs) {
      observations.observe(node, note, atMs);
      options.observe?.(node, note, atMs);
    },
    progress: (atMs) => options.progress?.(Math.min(1, atMs / expectedMs)),
  });
  const interrupted = options.signal?.aborted ?? false;
  // Counting only what arrived would make a server look the better for having died.
  if (layout.gateways && serverOutage(scenario, stage.horizonMs) && !interrupted) {
    // What a client that was ejected or never came back did not send is no fault of the server's.
    const playing = (peer: number): boolean =>
      !(match.rules.eject && observations.views[peers].convictedMs.has(peer)) &&
      !actors[peer].faults.some(
        (fault) => strikesForGood(fault, stage.horizonMs) && !fault.fault.startsWith('clock-'),
      );
    observations.freshness.closeAt(stage.horizonMs, playing, architecture === 'authoritative');
  }
  return {
    ...stage,
    match,
    players,
    observations,
    links,
    outcome,
    interrupted,
  };
}

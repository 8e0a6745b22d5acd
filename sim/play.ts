import type { Backend } from '../backends/backend.js';
import { keyFromSeed } from '../net/crypto.js';
import { Links } from '../net/links.js';
import type { Network, Outcome, Setup } from '../net/network.js';
import { mesh, star } from '../net/overlay.js';
import { virtualNetwork } from '../net/virtual.js';
import { GRACE } from '../peer/inbox.js';
import type { Machine } from '../peer/machine.js';
import { LINGER_ROUNDS } from '../peer/peer.js';
import type { Match } from '../protocol/match.js';
import { assemble, type Architecture, type Player, type Stage } from './assemble.js';
import { Server } from './baselines/central-server.js';
import { isHonest, matchOf, randomFor, secretFor, type Cast } from './cast.js';
import { conditionsOf } from './conditions.js';
import { Observations } from './observations.js';
import { Truth } from './truth.js';

export interface PlayOptions extends Partial<Pick<Setup, 'observe' | 'signal'>> {
  backend: Backend;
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
  const stage = {
    cast,
    architecture,
    truth: new Truth(),
    horizonMs: endMs + (LINGER_ROUNDS - 1) * GRACE * schedule.epochMs,
  };
  const players = actors.map((actor) => assemble(stage, actor, ownMatch()));
  const machines = players.map(
    ({ machine }, peer) => options.wrap?.(machine, peer, stage, match) ?? machine,
  );
  const keys = actors.map(({ key }) => key);
  const central = architecture === 'central';
  if (central) {
    machines.push(new Server(ownMatch()));
    keys.push(await keyFromSeed(secretFor(seed, 'key/server')));
  }

  const links = new Links(
    machines.length,
    conditionsOf(cast, stage.horizonMs),
    randomFor(seed, 'links'),
  );
  const observations = new Observations(
    match,
    machines.length,
    (node) => node === peers || isHonest(actors[node]),
  );
  const expectedMs = central ? schedule.endMs(schedule.flightEpochs) : endMs;
  // Loading libp2p takes a while, and a virtual run has no use for it.
  const network: Network = real
    ? (await import('../net/libp2p/network.js')).libp2pNetwork
    : virtualNetwork;
  const outcome = await network({
    machines,
    keys,
    overlay: central ? star(peers) : mesh(peers, randomFor(seed, 'mesh')),
    links,
    backend: options.backend,
    signal: options.signal,
    observe(node, note, atMs) {
      observations.observe(node, note, atMs);
      options.observe?.(node, note, atMs);
    },
    progress: (atMs) => options.progress?.(Math.min(1, atMs / expectedMs)),
  });
  return {
    ...stage,
    match,
    players,
    observations,
    links,
    outcome,
    interrupted: options.signal?.aborted ?? false,
  };
}

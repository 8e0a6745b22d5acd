import type { Match } from '../../protocol/match.js';
import { Links } from '../../net/links.js';
import { Traffic } from '../../net/traffic.js';
import { GRACE } from '../../protocol/schedule.js';
import { LINGER_ROUNDS } from '../../peer/peer.js';
import { baselineOf, type Architecture } from '../baselines/architectures.js';
import { layoutOf, type Layout } from '../baselines/layout.js';
import { authoritativeKindOf } from '../baselines/packet-kinds.js';
import { type Participants } from '../participants/participants.js';
import { randomFor } from '../scenario/random.js';
import { Truth } from '../score/truth.js';
import { conditionsOf } from './conditions.js';

/** What all the nodes of one match are built from, whichever process runs them. */
export interface MatchSetup {
  participants: Participants;
  architecture: Architecture;
  layout: Layout;
  truth: Truth;
  /** The latest time at which a node can still be running. */
  horizonMs: number;
}

export function setupOf(
  participants: Participants,
  architecture: Architecture,
  { schedule }: Match,
): MatchSetup {
  const endMs = schedule.endMs(schedule.lastEpoch + 1);
  return {
    participants,
    architecture,
    layout: layoutOf(participants.scenario, architecture),
    truth: new Truth(),
    horizonMs: endMs + (LINGER_ROUNDS - 1) * GRACE * schedule.epochMs,
  };
}

export function nodesOn({ participants, layout }: MatchSetup): number {
  return participants.roster.length + layout.served.length;
}

/** `purpose` names the random stream of the network's delays and losses. */
export function linksOf(setup: MatchSetup, purpose = 'links'): Links {
  const { participants, architecture, horizonMs, layout } = setup;
  const otherKindOf = baselineOf(architecture)?.simulates && authoritativeKindOf;
  return new Links(
    nodesOn(setup),
    conditionsOf(participants, horizonMs, layout.served),
    randomFor(participants.scenario.seed, purpose),
    new Traffic(nodesOn(setup), participants.roster.length, otherKindOf),
  );
}

import type { Match } from '../../protocol/match.js';
import { Links } from '../../net/links.js';
import type { CheckCost } from '../../net/processors.js';
import { Traffic } from '../../net/traffic.js';
import { GRACE } from '../../protocol/schedule.js';
import { LINGER_ROUNDS } from '../../peer/peer.js';
import { baselineOf, type Architecture } from '../baselines/architectures.js';
import { layoutOf, type Layout } from '../baselines/layout.js';
import { moverReaderOf, simulatedKindOf } from '../baselines/packet-kinds.js';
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

export function linksOf(setup: MatchSetup): Links {
  const { participants, architecture, horizonMs, layout } = setup;
  const otherKindOf = baselineOf(architecture)?.simulates && simulatedKindOf;
  return new Links(
    nodesOn(setup),
    conditionsOf(participants, horizonMs, layout.served),
    (sender) => randomFor(participants.scenario.seed, `links/${sender}`),
    new Traffic(nodesOn(setup), participants.roster.length, otherKindOf),
    moverReaderOf(architecture),
  );
}

export function checkCostOf({ participants }: MatchSetup, { rules }: Match): CheckCost | undefined {
  const { scenario, roster } = participants;
  if (scenario.referees.check_time === 0) return undefined;
  return {
    segmentMs: 1000 * scenario.referees.check_time,
    segmentSamples: rules.epochTicks,
    coresOf: (node) => (node < roster.length ? 1 : scenario.server.cores),
  };
}

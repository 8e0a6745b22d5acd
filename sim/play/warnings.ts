// The warnings of a run: what a reader must know that its figures do not show.
import type { ProofFile } from '../../embed/proof-file.js';
import type { LoadedKernel } from '../../games/plug-ins/loaded.js';
import { PLUG_IN_FAILS } from '../../games/race/kernels/fail-closed.js';
import { matchName } from '../baselines/architectures.js';
import { lastKeepersOf } from '../participants/matchmaker.js';
import { isHonest } from '../participants/participants.js';
import type { Scenario } from '../scenario/schema.js';
import { TIME_SCALES } from '../scenario/schema.js';
import { fullLinksOf } from '../score/full-links.js';
import type { Played } from '../score/played.js';
import type { MatchResult } from '../score/result.js';
import { heapFlagsFor } from './footprint.js';

/** A machine is behind if a timer was this late, as a share of an epoch, or it was this busy. */
const SLOW = { lag: 0.5, busy: 0.9 };
/** How busy the suggested clock should leave it while the ships fly. Work comes in bursts. */
const COMFORTABLE = 0.4;

/** A warning, if the wall clock was not kept. */
export function slownessOf({
  outcome,
  match,
  architecture,
  participants,
  slowest,
}: Played): string[] {
  const { load, elapsedMs } = outcome;
  const { schedule, rules } = match;
  if (!load) return [];
  const late = load.worstLagMs >= SLOW.lag * schedule.epochMs;
  if (!late && load.busyShare < SLOW.busy && !load.missedDials) return [];
  // The epochs that follow the flight take about half the work.
  const workingMs = (schedule.tickMs(rules.ticks) + schedule.endMs(schedule.lastEpoch)) / 2;
  const busyInFlight = load.busyShare * Math.max(1, elapsedMs / workingMs);
  const slower =
    participants.scenario.network.time_scale * Math.min(0.5, COMFORTABLE / busyInFlight);
  const scale = Math.max(TIME_SCALES.min, Number(slower.toPrecision(1)));
  return [
    `${slowest ?? 'this machine'} was too slow to keep the clock in the ${matchName(architecture)}: ` +
      `timers ran up to ${(load.worstLagMs / 1000).toFixed(2)} s late, and it was ${Math.round(100 * load.busyShare)}% busy. ` +
      (load.missedDials ? 'Packets were lost, for want of time to connect. ' : '') +
      'Lateness convicts nobody, but delays, traffic, suspicions and audit rates now reflect the machine. ' +
      `Try --set time_scale=${scale}, which plays ${Number((1 / scale).toPrecision(2))} times slower than real time, ` +
      'or use fewer peers, a longer epoch, or network.transport: virtual.',
  ];
}

const MOST_NAMED = 8;

/** Whose links were full, and what that cost. */
export function linkWarnings(played: Played): string[] {
  const { match, architecture, links } = played;
  const full = fullLinksOf(played);
  const whose = (['up', 'down'] as const).flatMap((direction) => {
    const nodes = full.filter((link) => link.direction === direction).map(({ node }) => node);
    const peers = nodes.filter((node) => typeof node === 'number');
    const more = peers.length > MOST_NAMED ? ` and ${peers.length - MOST_NAMED} more` : '';
    const named = `peer${peers.length > 1 ? 's' : ''} ${peers.slice(0, MOST_NAMED).join(', ')}${more}`;
    return [
      peers.length > 0 && (peers.length === match.peers ? 'every peer' : named),
      nodes.includes('server') && 'the server',
      nodes.includes('proxy') && 'a proxy',
    ].flatMap((owner) => (owner ? `the ${direction}link of ${owner}` : []));
  });
  if (whose.length === 0) return [];
  const { overflowed, shed } = links.packets;
  const lost =
    shed === overflowed
      ? 'only updates'
      : shed > 0
        ? 'updates first, and then other packets too'
        : 'packets';
  return [
    `a link was full in the ${matchName(architecture)}, and dropped ${lost}: ${whose.join('; ')}`,
  ];
}

export function heapWarnings(scenario: Scenario, keepsEvents = false): string[] {
  const [limit] = heapFlagsFor([scenario], keepsEvents);
  return limit
    ? [`this match may outgrow Node's heap; start Node with ${limit}, or put that in NODE_OPTIONS`]
    : [];
}

export function spreadWarnings({ participants: { scenario }, layout }: Played): string[] {
  return scenario.network.spread === 'relayed' && layout.spread === 'direct'
    ? ['network.spread is relayed, but with sectors every envelope goes directly']
    : [];
}

/** Warns of cheaters that drew no honest keeper. */
export function sectorWarnings({ match, participants: { roster } }: Played): string[] {
  const unkept = roster.filter(
    ({ cheating, identity }) =>
      cheating &&
      lastKeepersOf(roster, match, identity.index)?.every((keeper) => !isHonest(roster[keeper])),
  );
  if (unkept.length === 0) return [];
  return [
    `${unkept.length} of the cheaters drew no honest keeper, so a hole or a second version in their chains could have gone unreported, though no simulated keeper covers for one; raise referees.keepers`,
  ];
}

/**
 * The truth is the injector's, which knows only the physics. So a pilot that breaks a plug-in's rule
 * counts as falsely convicted, and a reader must be told that this may be what the figure shows.
 */
export function convictedPilots(
  plugIns: readonly LoadedKernel[],
  results: readonly MatchResult[],
  proofs: readonly ProofFile[],
): string[] {
  if (plugIns.length === 0 || results.every(({ metrics }) => !metrics.false_convictions)) return [];
  const proof = proofs.find(({ peer }) => results[0].peers[peer].falsely_convicted);
  return [
    `false_convictions counts every peer convicted while it kept the physics, and the pilot knows nothing of the rule in ${plugIns.map(({ name }) => name).join(' or ')}, so it may well have broken that` +
      (proof ? `. ${proof.detail}` : ''),
  ];
}

/** Where each plug-in failed on a sample that convicted its mover. Checking the `proofs` ran it again. */
export function failedPlugIns(
  plugIns: readonly LoadedKernel[],
  proofs: readonly ProofFile[],
): string[] {
  const failed = proofs
    .filter(({ detail }) => detail.includes(PLUG_IN_FAILS))
    .map(({ detail }) => /\(found by ([^#)]+)/.exec(detail)?.[1]);
  return plugIns.flatMap(({ name, failure }) =>
    failure && failed.includes(name)
      ? `${failure.message}; a sample on which a plug-in fails counts as bad`
      : [],
  );
}

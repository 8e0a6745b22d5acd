// Every metric: its wording in reports, how a match is measured, and how runs pool. docs/metrics.md defines each.
import { byKind, type ByKind } from '../../net/traffic.js';
import { LOBBY_BYTES } from '../../protocol/lobby.js';
import { baselineOf, isLockstep } from '../baselines/architectures.js';
import { busiest, checkLoad } from './busiest.js';
import { corruptCommittees } from './committees.js';
import { caughtBatches, honestContacts, timesToConvict, type Facts } from './facts.js';
import { shareOf, sum, type Fraction } from './fraction.js';
import { liarsByKind, type LiarCounts } from './liars.js';
import { podiumAgreement, stolenPlaces } from './podiums.js';
import { predictedDetection } from './prediction.js';
import type { Observed } from './survival.js';
import { honestTimeSuspected } from './suspicions.js';
import { agreement, convictsOf, type Verdict } from './verdicts.js';

/** Gives null where the metric does not apply. */
type Measure = (facts: Facts) => Fraction | null;

/**
 * Over runs, a `count` is summed, and a `mean` is a ratio of sums. A `rate` is a mean that is a share
 * of trials, and `trial` says what one is. A `percentile` is of all runs' delays together, by Kaplan–Meier.
 */
export type Metric = { label: string; meaning?: string } & (
  | { kind: 'count'; measure: (facts: Facts) => number | null }
  | { kind: 'mean'; measure: Measure }
  | { kind: 'rate'; trial: string; measure: Measure }
  | { kind: 'percentile'; of: 'detection' | 'update'; percent: number }
);

const isConvicted = ({ standing }: Verdict): boolean => standing === 'convicted';

/** For a metric that applies to no baseline. */
function peersOnly(measure: Measure): Measure {
  return (facts) => (facts.architecture === 'peers' ? measure(facts) : null);
}

/** The mean rate of the peers that are online. A server and its proxies are left out. */
function perPeer({ match, meanPeers, seconds }: Facts, byNode: readonly number[]): Fraction {
  return { part: sum(byNode.slice(0, match.peers), (total) => total) / meanPeers, whole: seconds };
}

function bytesPerPeer({ links, meanPeers }: Facts): ByKind {
  return byKind((kind) => links.traffic.byKind[kind] / meanPeers);
}

export const METRICS = {
  cheaters: {
    kind: 'count',
    label: 'Peers that cheated',
    meaning: 'Peers that really did, as movers, something that can be proved.',
    measure: ({ cheaters }) => cheaters.length,
  },
  detection_rate: {
    kind: 'rate',
    trial: 'cheater',
    label: 'Cheaters convicted',
    meaning: 'The share of the peers that really cheated whom every honest peer convicted.',
    measure: ({ cheaters }) => shareOf(cheaters, isConvicted),
  },
  liars: {
    kind: 'count',
    label: 'Referees that lied',
    meaning: 'Peers that really signed a false vote.',
    measure: ({ liars, trustedLiars }) => liars.length + trustedLiars,
  },
  liar_detection_rate: {
    kind: 'rate',
    trial: 'liar',
    label: 'Lying referees convicted',
    meaning: 'The share of the referees that really lied whom every honest peer convicted.',
    measure: ({ liars, trustedLiars }) => ({
      part: liars.filter(isConvicted).length,
      whole: liars.length + trustedLiars,
    }),
  },
  false_convictions: {
    kind: 'count',
    label: 'Innocent peers convicted',
    meaning:
      'Peers that some honest peer convicted before they had broken any rule that the injector knows.',
    measure: ({ verdicts }) => verdicts.filter(({ falselyConvicted }) => falselyConvicted).length,
  },
  false_suspicions: {
    kind: 'count',
    label: 'Innocent peers suspected at the end',
    meaning: 'Peers that broke no rule, and that most honest peers still suspected at the end.',
    measure: ({ blameless }) => blameless.filter(({ suspectedByMost }) => suspectedByMost).length,
  },
  suspicion_rate: {
    kind: 'rate',
    trial: 'peer',
    label: 'Unprovable misbehaviour suspected',
    meaning:
      'Of the peers whose misbehaviour cannot be proved, the share that some honest peer ever suspected.',
    measure: ({ witnessed, mischievous }) =>
      witnessed ? shareOf(mischievous, ({ everSuspected }) => everSuspected) : null,
  },
  dropped_messages: {
    kind: 'count',
    label: 'Messages dropped',
    meaning: 'Packets that honest peers refused: forged, malformed, replayed or over the rate.',
    measure: ({ panel }) => sum(panel.honest, ({ dropped }) => dropped),
  },
  cheating_batches: {
    kind: 'count',
    label: 'Cheating segments',
    meaning: 'Segments in which a movement cheat acted.',
    measure: ({ batches }) => batches.length,
  },
  batch_detection_rate: {
    kind: 'rate',
    trial: 'segment',
    label: 'Cheating segments caught by their own audit',
    meaning: 'The share of the segments that held a cheat whose own audit found it.',
    measure: (facts) => (facts.witnessed ? caughtBatches(facts) : null),
  },
  predicted_batch_detection_rate: {
    kind: 'mean',
    label: 'Cheating segments caught, as theory predicts',
    measure: (facts) => (facts.shed > 0 ? null : predictedDetection(facts, facts.batches)),
  },
  audited_share: {
    kind: 'rate',
    trial: 'segment',
    label: 'Segments audited',
    meaning: 'The share of all segments that got at least one vote.',
    measure: ({ observations: { audits, segments } }) => ({ part: audits.size, whole: segments }),
  },
  shed_share: {
    kind: 'rate',
    trial: 'vote',
    label: 'Votes shed for want of budget',
    meaning: 'Of the votes that honest referees owed, the share that they had no budget for.',
    measure: ({ panel, shed }) => ({
      part: shed,
      whole: shed + sum(panel.honest, ({ judged }) => judged),
    }),
  },
  vote_agreement: {
    kind: 'rate',
    trial: 'audit',
    label: 'Audits with a unanimous vote',
    meaning: 'The share of audits whose votes were all the same.',
    measure: peersOnly(({ observations }) =>
      shareOf([...observations.audits.values()], ({ unanimous }) => unanimous),
    ),
  },
  verdict_agreement: {
    kind: 'rate',
    trial: 'pair',
    label: 'Honest pairs agreeing on convictions',
    meaning: 'The share of pairs of honest peers that ended with the same convictions.',
    measure: ({ panel }) => agreement(panel, convictsOf),
  },
  detection_p50_s: {
    kind: 'percentile',
    label: 'Cheat to conviction, median',
    meaning:
      'The time from its first cheat by which half of all cheaters had been convicted by every honest peer. There is none if too many escaped.',
    of: 'detection',
    percent: 50,
  },
  detection_p95_s: {
    kind: 'percentile',
    label: 'Cheat to conviction, 95th percentile',
    meaning:
      'The time by which 95% of all cheaters had been convicted. There is none if too many escaped.',
    of: 'detection',
    percent: 95,
  },
  cheater_targets: {
    kind: 'mean',
    label: 'Targets reached by a cheater',
    meaning: 'From its first cheat until its conviction, or the end.',
    measure: ({ gains }) => ({ part: gains.cheaterTargets, whole: gains.cheaters }),
  },
  honest_targets: {
    kind: 'mean',
    label: 'Targets reached by an honest peer meanwhile',
    meaning: 'The mean honest peer’s, over the same ticks as each cheater’s.',
    measure: ({ gains }) => ({ part: gains.honestTargets, whole: gains.cheaters }),
  },
  cheating_gain: {
    kind: 'mean',
    label: 'Gain from cheating',
    meaning: 'A cheater’s targets over an honest peer’s. At 1, cheating won nothing.',
    measure: ({ gains }) => ({ part: gains.cheaterTargets, whole: gains.honestTargets }),
  },
  update_delay_p50_s: {
    kind: 'percentile',
    label: 'Update delay, median',
    meaning: 'From an honest peer’s tick until another honest peer holds it.',
    of: 'update',
    percent: 50,
  },
  update_delay_p95_s: {
    kind: 'percentile',
    label: 'Update delay, 95th percentile',
    meaning: 'Of honest peers’ ticks that reached another, 95% did so within this time.',
    of: 'update',
    percent: 95,
  },
  timely_share: {
    kind: 'rate',
    trial: 'tick',
    label: 'Ticks delivered in time',
    meaning: 'Of the ticks that honest peers owed each other, the share held within two epochs.',
    measure: ({ interrupted, observations }) =>
      interrupted ? null : observations.freshness.timely,
  },
  input_delay_mean_s: {
    kind: 'mean',
    label: 'Input delay, mean',
    meaning:
      'From a player’s control until it holds that tick’s final state: an authoritative server’s, or its own in lockstep.',
    measure: ({ architecture, observations }) =>
      baselineOf(architecture)?.simulates ? observations.freshness.inputDelay : null,
  },
  bytes_per_peer_per_s: {
    kind: 'mean',
    label: 'Traffic per peer',
    meaning:
      'Sent plus received, with duplicates and without headers: the mean over the peers that are online.',
    measure: (facts) => perPeer(facts, facts.links.traffic.byNode),
  },
  busiest_node_bytes_per_s: {
    kind: 'mean',
    label: 'Traffic at the busiest node',
    meaning: 'Sent plus received by the busiest node. A server counts.',
    measure: (facts) => busiest(facts, facts.links.traffic.byNode),
  },
  busiest_node_samples_per_s: {
    kind: 'mean',
    label: 'Samples checked a second, busiest node',
    meaning: 'The work of the node that checks most. A server counts.',
    measure: (facts) =>
      busiest(
        facts,
        facts.observations.views.map((view) => view.samplesChecked),
      ),
  },
  contacts: {
    kind: 'count',
    label: 'Contacts',
    meaning: 'How often honest ships hit a ship, an asteroid or a well.',
    measure: honestContacts,
  },
  busiest_node_signatures_per_s: {
    kind: 'mean',
    label: 'Signatures checked a second, busiest node',
    meaning: 'What that node would check on a machine of its own. A server counts.',
    measure: (facts) =>
      busiest(
        facts,
        facts.observations.views.map((view) => view.signaturesChecked),
      ),
  },
  proof_bytes_per_peer_per_s: {
    kind: 'mean',
    label: 'Traffic per peer for proofs',
    meaning: 'The part of a peer’s traffic that spreads convictions.',
    measure: peersOnly((facts) => {
      const { proof, notice } = bytesPerPeer(facts);
      return { part: proof + notice, whole: facts.seconds };
    }),
  },
  lobby_bytes_per_peer: {
    kind: 'mean',
    label: 'Bytes per peer for the lobby',
    meaning: 'Its application, and the charter with the whole roster. It is not in the traffic.',
    measure: peersOnly(({ participants }) => ({
      part: LOBBY_BYTES + participants.charter.length,
      whole: 1,
    })),
  },
  seat_delay_mean_s: {
    kind: 'mean',
    label: 'Segment to public seat, mean',
    meaning:
      'From the end of an honest mover’s epoch until an honest public referee holds the segment.',
    measure: peersOnly(({ observations }) => observations.seatDelay),
  },
  abstentions_per_segment: {
    kind: 'mean',
    label: 'Abstentions for each segment',
    meaning: 'How often an honest referee lacked a segment when its vote was due.',
    measure: peersOnly(({ panel, observations }) => ({
      part: sum(panel.honest, ({ lacked }) => lacked),
      whole: observations.segments,
    })),
  },
  corrupt_committee_share: {
    kind: 'rate',
    trial: 'segment',
    label: 'Cheaters’ committees that were all corrupt',
    meaning:
      'Of the segments that cheaters signed, the share whose public referees were all told to lie.',
    measure: peersOnly(corruptCommittees),
  },
  stolen_places: {
    kind: 'count',
    label: 'Places won by cheating',
    meaning: 'Places on any honest peer’s podium that went to a peer whose movement cheated.',
    measure: stolenPlaces,
  },
  podium_agreement: {
    kind: 'rate',
    trial: 'pair',
    label: 'Honest pairs agreeing on the podium',
    meaning: 'The share of pairs of honest peers that ended with the same podium.',
    measure: podiumAgreement,
  },
  honest_suspected_share: {
    kind: 'rate',
    trial: 'second',
    label: 'Time that honest peers were suspected',
    meaning:
      'Of all the time that honest peers spent looking at each other, the share in suspicion.',
    measure: (facts) => (facts.witnessed ? honestTimeSuspected(facts) : null),
  },
  joined: {
    kind: 'count',
    label: 'Peers that joined',
    meaning: 'Newcomers that were admitted in mid-match.',
    measure: ({ participants: { roster }, match, seconds }) =>
      roster.slice(match.founders).filter(({ stay }) => stay.joinMs < 1000 * seconds).length,
  },
  left: {
    kind: 'count',
    label: 'Peers that left',
    meaning: 'Peers that left in mid-match, properly or abruptly.',
    measure: ({ participants: { roster }, seconds }) =>
      roster.filter(({ stay }) => stay.leaveMs < 1000 * seconds).length,
  },
  upload_bytes_per_peer_per_s: {
    kind: 'mean',
    label: 'Upload per peer, with headers',
    meaning:
      'What crosses a peer’s uplink during play, with the headers of IP, TCP, Noise and Yamux.',
    measure: (facts) => perPeer(facts, facts.links.traffic.uploaded),
  },
  busiest_node_upload_bytes_per_s: {
    kind: 'mean',
    label: 'Upload at the busiest node, with headers',
    meaning: 'What crosses the busiest uplink. A server counts.',
    measure: (facts) => busiest(facts, facts.links.traffic.uploaded),
  },
  overflow_share: {
    kind: 'rate',
    trial: 'packet',
    label: 'Packets dropped at a full link',
    meaning: 'Of the packets that nodes wanted sent, the share that a link had no room for.',
    measure: ({ links: { packets, limited }, match }) =>
      limited
        ? {
            part: Math.min(packets.overflowed, packets.sent),
            whole: packets.sent,
            // A full link drops many together.
            trials: match.peers * match.schedule.playEpochs,
          }
        : null,
  },
  busiest_node_check_share: {
    kind: 'mean',
    label: 'Time spent checking, busiest node',
    meaning:
      'What checks ask of a node’s cores during play, by `check_time`. Above 100%, they pile up.',
    measure: checkLoad,
  },
  desync_share: {
    kind: 'rate',
    trial: 'peer',
    label: 'Honest peers that saw a desync',
    meaning: 'In lockstep: the share of the honest peers whose checksum differed from another’s.',
    measure: ({ architecture, panel }) =>
      isLockstep(architecture) ? shareOf(panel.running, ({ desynced }) => desynced) : null,
  },
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

/** A metric with nothing to count is null, never 0 or 1. */
export type Metrics = Record<MetricName, number | null>;

type Named<Kind> = {
  [Name in MetricName]: (typeof METRICS)[Name] extends { kind: Kind } ? Name : never;
}[MetricName];
export type RateName = Named<'rate'>;
export type MeanName = Named<'mean'>;
export type PercentileName = Named<'percentile'>;
export const RATE_NAMES = METRIC_NAMES.filter(
  (name): name is RateName => METRICS[name].kind === 'rate',
);

/** What one match adds to the metrics. It is plain data, so it can be stored and sent. */
export interface Measures {
  /** Here and in `fractions`, a metric that does not apply is null, and then it applies to no pool with this run in it. */
  counts: { [Name in Named<'count'>]: ReturnType<(typeof METRICS)[Name]['measure']> };
  fractions: Record<Named<'rate' | 'mean'>, Fraction | null>;
  liars: LiarCounts[];
  delays: Record<'detection' | 'update', Observed>;
  /** The `part` of `bytes_per_peer_per_s`, by kind of packet. */
  traffic: ByKind;
}

export function measuresOf(facts: Facts): Measures {
  const counts: Record<string, number | null> = {};
  const fractions: Record<string, Fraction | null> = {};
  for (const [name, metric] of Object.entries<Metric>(METRICS)) {
    if (metric.kind === 'count') counts[name] = metric.measure(facts);
    else if (metric.kind !== 'percentile') fractions[name] = metric.measure(facts);
  }
  const detection = timesToConvict(facts);
  const update = { events: [...facts.observations.freshness.updateDelays.counts], censored: [] };
  return {
    counts: counts as Measures['counts'],
    fractions,
    liars: liarsByKind(facts),
    delays: { detection, update },
    traffic: bytesPerPeer(facts),
  };
}

// Compares what the nodes concluded with what the injector recorded. It calls no referee's code.
import { KERNELS } from '../../games/race/kernels/registry.js';
import { LOBBY_BYTES } from '../../protocol/lobby.js';
import { isHonest } from '../participants/participants.js';
import { corruptCommittees } from './committees.js';
import { gainsOf } from './gains.js';
import { Histogram } from './histogram.js';
import type { Fraction, Measures } from './metrics.js';
import type { Played } from './played.js';
import { catchChance } from './theory.js';
import { UNREPORTED, type Misbehaviour } from './truth.js';
import type { Panel, Verdict } from './verdicts.js';

export function score(played: Played, panel: Panel, verdicts: readonly Verdict[]): Measures {
  const { observations, truth, links, match, outcome, architecture } = played;
  const { freshness, views } = observations;
  const shareOf = <T>(all: readonly T[], test: (one: T) => boolean): Fraction => ({
    part: all.filter(test).length,
    whole: all.length,
  });
  const convicted = ({ standing }: Verdict): boolean => standing === 'convicted';

  const cheaters = verdicts.filter(({ cheatedMs }) => cheatedMs !== undefined);
  const liars = verdicts.filter(({ liedMs }) => liedMs !== undefined);
  const unprovable = verdicts.filter(
    ({ cheatedMs, liedMs }) => cheatedMs === undefined && liedMs === undefined,
  );
  const unknown = truth.deeds.flatMap(({ what, peer }) =>
    what === UNREPORTED ? verdicts[peer] : [],
  );
  const mischievous = unprovable.filter(
    (one) => one.mischiefMs !== undefined && !unknown.includes(one),
  );
  const blameless = unprovable.filter(({ mischiefMs }) => mischiefMs === undefined);

  // Nobody can convict a trusted node. A corrupt one is no witness to audits or suspicions.
  const trustedLiars = Number(truth.firstMs('lie').has(match.peers));
  const witnessed = architecture === 'peers' || played.participants.scenario.server.lie === 'none';

  // With updates, a peer can be ejected from an epoch that it has begun to fly, and never sign it.
  const batches = truth.deeds.filter(
    ({ peer, segment }) => segment !== undefined && segment <= views[peer].lastSignedEpoch,
  );
  // With sectors only a committee sees its audit, and its one honest referee may be a cheater.
  const referees =
    match.sectors && architecture === 'peers'
      ? views.filter((_, peer) => !played.participants.roster[peer].lying)
      : panel.honest;
  const upheld = new Set(referees.flatMap((view) => [...view.upheld]));
  const caught = ({ peer, segment }: Misbehaviour): boolean =>
    upheld.has(observations.segmentKey(peer, segment!));
  const audits = [...observations.audits.values()];
  const shed = sum(panel.honest.map((view) => view.shed));

  const detection = new Histogram();
  for (const { cheatedMs, convictedMs } of cheaters) {
    // One that was convicted as a liar before it ever cheated says nothing of detection.
    if (convictedMs !== undefined && convictedMs >= cheatedMs!)
      detection.add(convictedMs - cheatedMs!);
  }

  // Per second of flight: the votes that follow the last segment belong to it.
  const flightMs = match.schedule.tickMs(match.rules.ticks);
  const seconds = (played.interrupted ? Math.min(flightMs, outcome.elapsedMs) : flightMs) / 1000;
  const peerBytes = sum(links.bytes.slice(0, match.peers));

  const perSecond = (part: number): Fraction => ({ part, whole: seconds });

  return {
    counts: {
      cheaters: cheaters.length,
      liars: liars.length + trustedLiars,
      false_convictions: verdicts.filter(({ wronged }) => wronged).length,
      false_suspicions: blameless.filter(({ suspectedByMost }) => suspectedByMost).length,
      dropped_messages: sum(panel.honest.map(({ dropped }) => dropped)),
      cheating_batches: batches.length,
      contacts: sum(
        played.players.map(({ flightLog }, peer) =>
          isHonest(played.participants.roster[peer]) ? (flightLog?.contacts ?? 0) : 0,
        ),
      ),
    },
    fractions: {
      detection_rate: shareOf(cheaters, convicted),
      liar_detection_rate: { ...shareOf(liars, convicted), whole: liars.length + trustedLiars },
      suspicion_rate: witnessed ? shareOf(mischievous, ({ everSuspected }) => everSuspected) : null,
      batch_detection_rate: witnessed ? shareOf(batches, caught) : null,
      predicted_batch_detection_rate: shed > 0 ? null : predicted(played, batches),
      audited_share: { part: audits.length, whole: observations.segments },
      shed_share: { part: shed, whole: shed + sum(panel.honest.map(({ judged }) => judged)) },
      vote_agreement:
        architecture === 'peers' ? shareOf(audits, ({ unanimous }) => unanimous) : null,
      verdict_agreement: agreement(panel),
      ...gainsOf(played, verdicts),
      timely_share: played.interrupted ? null : freshness.timely,
      input_delay_mean_s: architecture === 'authoritative' ? freshness.inputDelay : null,
      bytes_per_peer_per_s: perSecond(peerBytes / match.peers),
      busiest_node_bytes_per_s: perSecond(Math.max(...links.bytes)),
      busiest_node_samples_per_s: perSecond(
        Math.max(...views.map(({ samplesChecked }) => samplesChecked)),
      ),
      busiest_node_signatures_per_s: perSecond(
        Math.max(...views.map(({ signaturesChecked }) => signaturesChecked)),
      ),
      proof_bytes_per_peer_per_s:
        architecture === 'peers' && outcome.proofBytes !== undefined
          ? perSecond(outcome.proofBytes / match.peers)
          : null,
      lobby_bytes_per_peer:
        architecture === 'peers' ? { part: LOBBY_BYTES + match.charter.length, whole: 1 } : null,
      ...seating(played, panel),
    },
    delays: { detection: [...detection.counts], update: [...freshness.updateDelays.counts] },
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function seating({ architecture, participants, match, observations }: Played, { honest }: Panel) {
  if (architecture !== 'peers')
    return {
      seat_delay_mean_s: null,
      abstentions_per_segment: null,
      corrupt_committee_share: null,
    };
  const { views, segments, seatDelay } = observations;
  const lastSignedEpoch = (peer: number): number => views[peer].lastSignedEpoch;
  return {
    seat_delay_mean_s: seatDelay,
    abstentions_per_segment: { part: sum(honest.map(({ lacked }) => lacked)), whole: segments },
    corrupt_committee_share: corruptCommittees(match, participants.roster, lastSignedEpoch),
  };
}

function agreement({ running }: Panel): Fraction {
  const camps = new Map<string, number>();
  for (const { convictedMs } of running) {
    const camp = [...convictedMs.keys()].sort((a, b) => a - b).join();
    camps.set(camp, (camps.get(camp) ?? 0) + 1);
  }
  const pairs = (size: number): number => (size * (size - 1)) / 2;
  // Whether each peer agrees with the first says nearly all that the pairs do.
  const trials = Math.max(0, running.length - 1);
  return { part: sum([...camps.values()].map(pairs)), whole: pairs(running.length), trials };
}

/** The closed form, averaged over the cheating segments; null wherever its assumptions fail. */
function predicted(
  { participants, architecture, match, interrupted, disturbed, observations }: Played,
  batches: readonly Misbehaviour[],
): Fraction | null {
  const { referees, network } = participants.scenario;
  const liars = participants.roster.flatMap(({ lying }) => lying ?? []);
  // Only these are sure to see every cheat.
  const sure = match.game.surroundings ? [KERNELS.replay, KERNELS.contact] : [KERNELS.replay];
  const applies =
    architecture === 'peers' &&
    !interrupted &&
    !disturbed &&
    referees.tally === 'proof' &&
    referees.penalty === 'none' &&
    batches.every(({ segment }) =>
      sure.every((kernel) => match.game.kernelSchedule.at(segment!).includes(kernel)),
    ) &&
    // A segment that comes late is checked at once, and has no audit to be caught by.
    !batches.some(({ peer, segment }) =>
      observations.heldLate.has(observations.segmentKey(peer, segment!)),
    ) &&
    network.faults.length === 0 &&
    network.loss + network.reordering === 0 &&
    liars.every(
      ({ lie, start, stop }) =>
        (lie === 'acquit' || lie === 'frame') && start === 0 && stop === undefined,
    );
  if (!applies) return null;

  const acquitters = liars.filter(({ lie }) => lie === 'acquit').length;
  const { pools } = match.election;
  const census: { peers: number; acquitters: number }[] = [];
  participants.roster.forEach(({ lying }, peer) => {
    const pool = (census[pools[peer]] ??= { peers: 0, acquitters: 0 });
    pool.peers++;
    if (lying?.lie === 'acquit') pool.acquitters++;
  });
  const chances = batches.map(({ peer }) => {
    const { cheating, lying } = participants.roster[peer];
    const itself = Number(lying?.lie === 'acquit');
    const pool = census[pools[peer]];
    return catchChance(
      match.peers,
      match.rules,
      acquitters - itself,
      cheating?.when === 'friendly-committee',
      { all: pool.peers - 1, colluders: pool.acquitters - itself },
    );
  });
  return { part: sum(chances), whole: chances.length };
}

// Compares what the nodes concluded with what the injector recorded. It calls no referee's code.
import { KERNELS } from '../kernels/registry.js';
import { Histogram, rate, type Metrics } from './metrics.js';
import type { Played } from './play.js';
import { catchChance } from './theory.js';
import type { Deed } from './truth.js';
import type { Panel, Verdict } from './verdicts.js';

export function score(played: Played, panel: Panel, verdicts: readonly Verdict[]): Metrics {
  const { observations, truth, links, match, outcome } = played;
  const shareOf = <T>(all: readonly T[], test: (one: T) => boolean): number | null =>
    rate(all.filter(test).length, all.length);
  const convicted = ({ standing }: Verdict): boolean => standing === 'convicted';

  const cheaters = verdicts.filter(({ cheatedMs }) => cheatedMs !== undefined);
  const liars = verdicts.filter(({ liedMs }) => liedMs !== undefined);
  const unprovable = verdicts.filter(
    (verdict) => !cheaters.includes(verdict) && !liars.includes(verdict),
  );
  const mischievous = unprovable.filter(({ mischiefMs }) => mischiefMs !== undefined);
  const blameless = unprovable.filter(({ mischiefMs }) => mischiefMs === undefined);

  const batches = truth.deeds.filter(({ segment }) => segment !== undefined);
  const caught = ({ peer, segment }: Deed): boolean =>
    panel.honest.some(({ upheld }) => upheld.has(observations.segmentKey(peer, segment!)));
  const audits = [...observations.audits.values()];
  const shed = sum(panel.honest.map((view) => view.shed));

  const detection = new Histogram();
  for (const { cheatedMs, convictedMs } of cheaters) {
    // One that was convicted as a liar before it ever cheated says nothing of detection.
    if (convictedMs !== undefined && convictedMs >= cheatedMs!)
      detection.add(convictedMs - cheatedMs!);
  }
  const { updateDelays } = observations;

  // Per second of flight: the votes that follow the last segment belong to it.
  const flightMs = match.schedule.tickMs(match.rules.ticks);
  const seconds = (played.interrupted ? Math.min(flightMs, outcome.elapsedMs) : flightMs) / 1000;
  const peerBytes = sum(links.bytes.slice(0, match.peers));

  return {
    cheaters: cheaters.length,
    detection_rate: shareOf(cheaters, convicted),
    liars: liars.length,
    liar_detection_rate: shareOf(liars, convicted),
    false_convictions: verdicts.filter(({ wronged }) => wronged).length,
    false_suspicions: blameless.filter(({ suspectedByMost }) => suspectedByMost).length,
    suspicion_rate: shareOf(mischievous, ({ everSuspected }) => everSuspected),
    dropped_messages: sum(panel.honest.map(({ dropped }) => dropped)),
    cheating_batches: batches.length,
    batch_detection_rate: shareOf(batches, caught),
    predicted_batch_detection_rate: shed > 0 ? null : predicted(played, batches),
    audited_share: rate(audits.length, observations.segments),
    shed_share: rate(shed, shed + sum(panel.honest.map(({ judged }) => judged))),
    vote_agreement:
      played.architecture === 'peers' ? shareOf(audits, ({ unanimous }) => unanimous) : null,
    verdict_agreement: agreement(panel),
    detection_p50_s: detection.percentile(50),
    detection_p95_s: detection.percentile(95),
    update_delay_p50_s: updateDelays.percentile(50),
    update_delay_p95_s: updateDelays.percentile(95),
    bytes_per_peer_per_s: rate(peerBytes / match.peers, seconds),
    busiest_node_bytes_per_s: rate(Math.max(...links.bytes), seconds),
    busiest_node_samples_per_s: rate(
      Math.max(...observations.views.map(({ samplesChecked }) => samplesChecked)),
      seconds,
    ),
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

function agreement({ running }: Panel): number | null {
  const camps = new Map<string, number>();
  for (const { convictedMs } of running) {
    const camp = [...convictedMs.keys()].sort((a, b) => a - b).join();
    camps.set(camp, (camps.get(camp) ?? 0) + 1);
  }
  const pairs = (size: number): number => (size * (size - 1)) / 2;
  return rate(sum([...camps.values()].map(pairs)), pairs(running.length));
}

/** The closed form, averaged over the cheating segments; null wherever its assumptions fail. */
function predicted(
  { cast, architecture, match, interrupted, observations }: Played,
  batches: readonly Deed[],
): number | null {
  const { referees, network } = cast.scenario;
  const liars = cast.actors.flatMap(({ lying }) => lying ?? []);
  const applies =
    architecture === 'peers' &&
    !interrupted &&
    referees.tally === 'proof' &&
    referees.penalty === 'none' &&
    // Only `replay` is sure to see every cheat.
    batches.every(({ segment }) => match.lineup.at(segment!).includes(KERNELS.replay)) &&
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
  const chances = batches.map(({ peer }) => {
    const { cheating, lying } = cast.actors[peer];
    const colluders = acquitters - Number(lying?.lie === 'acquit');
    return catchChance(
      match.peers,
      match.rules,
      colluders,
      cheating?.when === 'friendly-committee',
    );
  });
  return rate(sum(chances), chances.length);
}

// For how long honest peers were under suspicion.
import { hasServer } from '../baselines/architectures.js';
import { servingIn } from '../participants/matchmaker.js';
import { isHonest } from '../participants/participants.js';
import type { Span } from '../play/clock.js';
import { serverOutage, spanOf } from '../play/faults.js';
import { onlineMs, vanishesMs, WHOLE_STAY, type Stay } from '../scenario/stays.js';
import type { Facts } from './facts.js';
import { sum, type Fraction } from './fraction.js';
import type { Played } from './played.js';

/** When the node is down, in order, and with no two spans that overlap. */
function outagesOf({ participants, horizonMs }: Played, node: number): Span[] {
  const { roster, scenario } = participants;
  if (node >= roster.length) return [serverOutage(scenario, horizonMs) ?? []].flat();
  const crashes = roster[node].faults
    .filter(({ fault }) => fault === 'crash')
    .map((fault) => spanOf(fault, horizonMs))
    .sort((a, b) => a.startMs - b.startMs);
  const outages: Span[] = [];
  for (const crash of crashes) {
    const last = outages.at(-1);
    if (last && crash.startMs <= last.endMs) last.endMs = Math.max(last.endMs, crash.endMs);
    else outages.push(crash);
  }
  return outages;
}

/** Each suspicion that the node held. One that it `lost` in a crash ended then, with no note. */
export function suspicionsOf(
  played: Played,
  node: number,
): (Span & { peer: number; lost: boolean })[] {
  const crashes = outagesOf(played, node).filter(
    ({ startMs }) => startMs <= played.outcome.elapsedMs,
  );
  return played.observations.views[node].suspicions.map(({ peer, startMs, endMs }) => {
    const crashMs = crashes.find((crash) => crash.startMs >= startMs)?.startMs ?? Infinity;
    return { peer, startMs, endMs: Math.min(endMs, crashMs), lost: crashMs < endMs };
  });
}

/** In seconds, from the start until an epoch after the last envelope. */
export function honestTimeSuspected(facts: Facts): Fraction {
  const { architecture, participants, match, verdicts, outcome } = facts;
  const { schedule, sectors } = match;
  const lastMs = Math.min(
    schedule.endMs(schedule.lastEpoch + 1),
    facts.interrupted ? outcome.elapsedMs : Infinity,
  );
  const lengthOf = ({ startMs, endMs }: Span): number =>
    Math.max(0, Math.min(endMs, lastMs) - startMs);
  // A recorded track may break the limits, though its peer was told nothing.
  const honest = match.everyone.filter(
    (peer) => isHonest(participants.roster[peer]) && verdicts[peer].cheatedMs === undefined,
  );
  const everyHonest = new Set(honest);
  const stayOf = (node: number): Stay => participants.roster.at(node)?.stay ?? WHOLE_STAY;
  const isPeers = !hasServer(architecture);

  if (isPeers && sectors && match.open) return timeSuspectedByKeepers(facts, everyHonest, lastMs);

  let [suspectedMs, watchedMs] = [0, 0];
  for (const node of isPeers ? honest : [match.peers]) {
    const kept = isPeers ? sectors?.keptBy(node) : undefined;
    const watched = kept ? new Set(kept.filter((peer) => everyHonest.has(peer))) : everyHonest;
    const [own, outages] = [stayOf(node), outagesOf(facts, node)];
    const togetherMs = (peer: number, { startMs, endMs }: Span): number =>
      onlineMs([own, stayOf(peer)], startMs, Math.min(endMs, lastMs));
    const upMs = lastMs - sum(outages, lengthOf);
    const others = [...watched].filter((peer) => peer !== node);
    const seenMs = (peer: number): number =>
      togetherMs(peer, { startMs: 0, endMs: lastMs }) -
      sum(outages, (outage) => togetherMs(peer, outage));
    watchedMs += match.open ? sum(others, seenMs) : upMs * others.length;

    // Suspicion of one that has vanished is right. That of one that left properly is not, so its time is watched too.
    const suspicions = suspicionsOf(facts, node)
      .filter(({ peer }) => watched.has(peer))
      .map((one) => ({
        ...one,
        endMs: Math.min(one.endMs, own.offlineMs, vanishesMs(stayOf(one.peer))),
      }));
    suspectedMs += sum(suspicions, lengthOf);
    watchedMs += sum(suspicions, (one) => lengthOf(one) - togetherMs(one.peer, one));
  }
  return { part: suspectedMs / 1000, whole: watchedMs / 1000, trials: schedule.playEpochs };
}

/** Under churn a peer's keepers change, so each epoch is counted by those that it had then. */
function timeSuspectedByKeepers(
  facts: Facts,
  honest: ReadonlySet<number>,
  lastMs: number,
): Fraction {
  const {
    match,
    participants: { roster },
  } = facts;
  const { schedule } = match;
  const watchers = roster.map((_, node) => ({
    outages: outagesOf(facts, node),
    suspicions: suspicionsOf(facts, node),
  }));
  let [suspectedMs, watchedMs] = [0, 0];
  for (let epoch = 0; schedule.endMs(epoch - 1) < lastMs; epoch++) {
    const serves = servingIn(roster, match, epoch - 1);
    const [fromMs, toMs] = [schedule.endMs(epoch - 1), Math.min(lastMs, schedule.endMs(epoch))];
    for (const peer of [...honest].filter(serves)) {
      for (const keeper of match
        .sectors!.keepersOf(peer, serves)
        .filter((one) => honest.has(one))) {
        const stays = [roster[peer].stay, roster[keeper].stay];
        const togetherMs = ({ startMs, endMs }: Span): number =>
          onlineMs(stays, Math.max(fromMs, startMs), Math.min(toMs, endMs));
        const { outages, suspicions } = watchers[keeper];
        watchedMs += onlineMs(stays, fromMs, toMs) - sum(outages, togetherMs);
        suspectedMs += sum(
          suspicions.filter((one) => one.peer === peer),
          togetherMs,
        );
      }
    }
  }
  return { part: suspectedMs / 1000, whole: watchedMs / 1000, trials: schedule.playEpochs };
}

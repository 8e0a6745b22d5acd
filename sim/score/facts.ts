// Compares what the nodes concluded with what the injector recorded. It calls no referee's code.
import { hides } from '../adversaries/cheats.js';
import { hasServer, isLockstep } from '../baselines/architectures.js';
import { isHonest } from '../participants/participants.js';
import { shareOnline } from '../scenario/stays.js';
import { shareOf, sum, type Fraction } from './fraction.js';
import { gainsOf, type Gains } from './gains.js';
import { Histogram } from './histogram.js';
import type { Played } from './played.js';
import { NEVER_MS, type Observed } from './survival.js';
import { UNREPORTED, type Misbehaviour } from './truth.js';
import { panelOf, verdictsOf, type Panel, type Verdict } from './verdicts.js';

/** A finished match, with what several metrics need worked out once. */
export interface Facts extends Played {
  panel: Panel;
  /** By peer. */
  verdicts: Verdict[];
  cheaters: Verdict[];
  liars: Verdict[];
  /** The peers that misbehaved, but only in ways that cannot be proved. */
  mischievous: Verdict[];
  /** Those that did nothing wrong. One that vanished owes the others its envelopes, and is not among them. */
  blameless: Verdict[];
  /** 1 if the trusted node lied. It counts as a liar, though nobody can convict it. */
  trustedLiars: number;
  /** False under a corrupt trusted node, whose audits and suspicions mean nothing; and in lockstep, which has neither. */
  witnessed: boolean;
  /** One for each signed segment that holds a movement cheat. */
  batches: Misbehaviour[];
  /** How many votes the honest referees shed. */
  shed: number;
  gains: Gains;
  /** The time of flight. The votes that follow the last segment belong to it. */
  seconds: number;
  /** How many peers were online in that time, on average. */
  meanPeers: number;
}

export function factsOf(played: Played): Facts {
  const { participants, architecture, match, truth, observations, outcome } = played;
  const panel = panelOf(played);
  const verdicts = verdictsOf(played, panel);
  const unprovable = verdicts.filter(
    ({ cheatedMs, liedMs }) => cheatedMs === undefined && liedMs === undefined,
  );
  const unknown = truth.misbehaviours.flatMap(({ what, peer }) =>
    what === UNREPORTED ? verdicts[peer] : [],
  );
  const flightMs = match.schedule.tickMs(match.rules.ticks);
  const playedMs = played.interrupted ? Math.min(flightMs, outcome.elapsedMs) : flightMs;
  return {
    ...played,
    panel,
    verdicts,
    cheaters: verdicts.filter(({ cheatedMs }) => cheatedMs !== undefined),
    liars: verdicts.filter(({ liedMs }) => liedMs !== undefined),
    mischievous: unprovable.filter((one) => one.mischiefMs !== undefined && !unknown.includes(one)),
    blameless: unprovable.filter(
      ({ mischiefMs, vanished }) => mischiefMs === undefined && !vanished,
    ),
    trustedLiars: Number(truth.firstMs('lie').has(match.peers)),
    witnessed: hasServer(architecture)
      ? participants.scenario.server.lie === 'none'
      : !isLockstep(architecture),
    // With updates, a peer can be ejected from, or leave in, an epoch that it has begun to fly, and never sign it.
    batches: truth.misbehaviours.filter(
      ({ peer, segment }) =>
        segment !== undefined && segment <= observations.views[peer].lastPlayedEpoch,
    ),
    shed: sum(panel.honest, (view) => view.shed),
    // In lockstep a cheater gains only in its own copy of the world.
    gains: gainsOf(played, isLockstep(architecture) ? [] : verdicts),
    seconds: playedMs / 1000,
    meanPeers: sum(participants.roster, ({ stay }) => shareOnline(stay, playedMs)),
  };
}

/** The share of the cheating segments that their own audit caught. A hidden one is caught if its hole is. */
export function caughtBatches({
  match,
  architecture,
  participants,
  observations,
  panel,
  verdicts,
  batches,
}: Facts): Fraction {
  // With sectors only a committee sees its audit, and its one honest referee may be a cheater.
  const referees =
    match.sectors && !hasServer(architecture)
      ? observations.views.filter((_, peer) => !participants.roster[peer].lying)
      : panel.honest;
  const upheld = new Set(referees.flatMap((view) => [...view.upheld]));
  return shareOf(batches, ({ peer, segment }) =>
    hides(participants.roster[peer].cheating)
      ? verdicts[peer].standing !== 'clear'
      : upheld.has(observations.segmentKey(peer, segment!)),
  );
}

export function honestContacts({ participants, players }: Facts): number {
  const honest = players.filter((_, peer) => isHonest(participants.roster[peer]));
  return sum(honest, ({ flightLog }) => flightLog?.contacts ?? 0);
}

/**
 * From each cheater's first cheat to its conviction. One that outlasts the match is never convicted, so
 * only an interruption censors it: otherwise the curve would credit it with the others' later convictions.
 */
export function timesToConvict({ cheaters, outcome, interrupted }: Facts): Observed {
  const [events, censored] = [new Histogram(), new Histogram()];
  for (const { cheatedMs, convictedMs } of cheaters) {
    if (convictedMs === undefined)
      censored.add(interrupted ? Math.max(0, outcome.elapsedMs - cheatedMs!) : NEVER_MS);
    // A peer that was convicted as a liar before it ever cheated says nothing of detection.
    else if (convictedMs >= cheatedMs!) events.add(convictedMs - cheatedMs!);
  }
  return { events: [...events.counts], censored: [...censored.counts] };
}

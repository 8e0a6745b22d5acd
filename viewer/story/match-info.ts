// A match's fixed facts and its ground truth, which the harness knows without asking any peer.
import { TARGET_RADIUS } from '../../games/race/physics/course.js';
import { METRE } from '../../games/race/physics/fixed.js';
import type { RaceMatch } from '../../games/race/race.js';
import { cheatName, lieName } from '../../sim/adversaries/custom.js';
import { randomFor, type Participants } from '../../sim/participants/participants.js';
import { designIn } from '../../sim/scenario/ships.js';
import type { Misbehaviour } from '../../sim/score/truth.js';
import type { MatchInfo, Truth } from '../api.js';
import { inMetres } from './frame.js';

export function tickAt({ rules }: RaceMatch, ms: number): number {
  return Math.max(0, Math.floor((ms * rules.tickRate) / 1000 + 1e-6));
}

export function infoOf(
  { scenario, roster }: Participants,
  match: RaceMatch,
  live: boolean,
): MatchInfo {
  const { rules, schedule } = match;
  const onTracks = scenario.tracks !== undefined;
  const courses = onTracks ? 0 : match.game.options.scattered ? match.peers : 1;
  return {
    format: 1,
    name: scenario.name,
    live,
    tick_rate: rules.tickRate,
    epoch_ticks: rules.epochTicks,
    ticks: rules.ticks,
    end_tick: tickAt(match, schedule.endMs(schedule.lastEpoch + 1)),
    bounds: onTracks ? null : [...scenario.physics.bounds],
    target_radius: TARGET_RADIUS / METRE,
    courses: Array.from({ length: courses }, (_, peer) => match.game.course(peer).map(inMetres)),
    ships: roster.map(({ id, human }, peer) => ({
      id,
      radius: designIn(scenario, randomFor(scenario.seed, `ship/${peer}`)).radius,
      course: onTracks ? null : peer % courses,
      human: Boolean(human),
    })),
    bodies: (match.game.surroundings?.sky.legAt(1) ?? []).map(({ pull, radius }) => ({
      kind: pull === 0 ? 'asteroid' : 'well',
      radius: radius / METRE,
    })),
  };
}

export function misbehavioursOf(match: RaceMatch, deeds: readonly Misbehaviour[]): Truth['deeds'] {
  return deeds
    .map(({ kind, atMs, peer, what }) => ({ kind, tick: tickAt(match, atMs), peer, what }))
    .sort((a, b) => a.tick - b.tick);
}

export function truthOf(
  { roster }: Participants,
  match: RaceMatch,
  deeds: readonly Misbehaviour[],
): Truth {
  // A track or a person may cheat without being told to.
  const done = new Map(deeds.filter(({ kind }) => kind === 'cheat').map((d) => [d.peer, d.what]));
  return {
    peers: roster.map(({ cheating, lying }, peer) => {
      const cheat = cheating ? cheatName(cheating) : (done.get(peer) ?? null);
      const role = cheat ? 'cheater' : lying ? 'corrupt-referee' : 'honest';
      return { role, cheat, lie: lying ? lieName(lying) : null };
    }),
    deeds: misbehavioursOf(match, deeds),
  };
}

// A match's fixed facts and its ground truth, which the harness knows without asking any peer.
import { isRace, type AnyMatch } from '../../games/open.js';
import { TARGET_RADIUS } from '../../games/race/physics/course.js';
import { METRE } from '../../games/race/physics/fixed.js';
import type { RaceMatch } from '../../games/race/race.js';
import type { Match } from '../../protocol/match.js';
import { cheatName, lieName } from '../../sim/adversaries/custom.js';
import { type Participants } from '../../sim/participants/participants.js';
import { randomFor } from '../../sim/scenario/random.js';
import type { RaceScenario } from '../../sim/scenario/schema.js';
import { designIn } from '../../sim/scenario/ships.js';
import type { Stay } from '../../sim/scenario/stays.js';
import type { Misbehaviour } from '../../sim/score/truth.js';
import type { MatchInfo, Truth } from '../api.js';
import { inMetres } from './frame.js';
import { levelOf } from './level.js';

const PLAYER_RADIUS_M = 0.5;

export function tickAt({ rules }: Match, ms: number): number {
  return Math.max(0, Math.floor((ms * rules.tickRate) / 1000 + 1e-6));
}

export function infoOf(participants: Participants, match: AnyMatch, live: boolean): MatchInfo {
  const { scenario, roster } = participants;
  const { rules, schedule } = match;
  const common = {
    format: 1 as const,
    name: scenario.name,
    live,
    tick_rate: rules.tickRate,
    epoch_ticks: rules.epochTicks,
    ticks: rules.ticks,
    end_tick: tickAt(match, schedule.endMs(schedule.lastEpoch + 1)),
  };
  if (isRace(match)) return { ...common, ...raceInfoOf(participants, match) };
  return {
    ...common,
    bounds: null,
    target_radius: 0,
    courses: [],
    ships: roster.map(({ id, stay }) => ({
      id,
      radius: PLAYER_RADIUS_M,
      course: null,
      human: false,
      ...ticksOf(match, stay),
    })),
    bodies: [],
    level: levelOf(match.game.engine),
  };
}

function ticksOf(match: Match, { startMs, leaveMs }: Stay): Partial<MatchInfo['ships'][number]> {
  return {
    ...(startMs > 0 && { first_tick: tickAt(match, startMs) }),
    ...(leaveMs < Infinity && { last_tick: tickAt(match, leaveMs) }),
  };
}

function raceInfoOf(
  participants: Participants,
  match: RaceMatch,
): Pick<MatchInfo, 'bounds' | 'target_radius' | 'courses' | 'ships' | 'bodies'> {
  const scenario = participants.scenario as RaceScenario;
  const onTracks = scenario.tracks !== undefined;
  const courses = onTracks ? 0 : match.game.options.scattered ? match.peers : 1;
  return {
    bounds: onTracks ? null : [...scenario.physics.bounds],
    target_radius: TARGET_RADIUS / METRE,
    courses: Array.from({ length: courses }, (_, peer) => match.game.course(peer).map(inMetres)),
    ships: participants.roster.map(({ id, human, stay }, peer) => ({
      id,
      radius: designIn(scenario, randomFor(scenario.seed, `ship/${peer % match.founders}`)).radius,
      course: onTracks ? null : peer % courses,
      human: Boolean(human),
      ...ticksOf(match, stay),
    })),
    bodies: (match.game.surroundings?.sky.legAt(1) ?? []).map(({ pull, radius }) => ({
      kind: pull === 0 ? 'asteroid' : 'well',
      radius: radius / METRE,
    })),
  };
}

export function misbehavioursOf(match: Match, deeds: readonly Misbehaviour[]): Truth['deeds'] {
  return deeds
    .map(({ kind, atMs, peer, what }) => ({ kind, tick: tickAt(match, atMs), peer, what }))
    .sort((a, b) => a.tick - b.tick);
}

export function truthOf(
  { roster }: Participants,
  match: Match,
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

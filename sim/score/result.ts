import type { PacketCounts } from '../../net/links.js';
import type { Place } from '../../peer/machine.js';
import type { Standing } from '../../referee/standings.js';
import { cheatName, lieName } from '../adversaries/custom.js';
import type { BaselineName } from '../baselines/architectures.js';
import type { Scenario } from '../scenario/schema.js';
import type { Spread } from '../scenario/transport.js';
import type { ExpectationResult } from './expect.js';
import { factsOf } from './facts.js';
import { fullLinksOf, type FullLink } from './full-links.js';
import type { Measures } from './metrics.js';
import { measuresOf } from './metrics.js';
import type { Played } from './played.js';
import { podiumOf } from './podiums.js';
import { figuresOfRun, type Figures } from './pool.js';
import { type Verdict } from './verdicts.js';

export const RESULT_FORMAT = 1;

export interface PeerResult {
  id: string;
  role: 'honest' | 'cheater' | 'corrupt-referee';
  standing: Standing;
  /** What it was told to do. The cheat is `track` where its recording breaks the limits. */
  cheat: string | null;
  lie: string | null;
  faults: string[];
  /** Its entry of `network.links`, if it has one. */
  link: number | null;
  /** When it first really did so. */
  cheated_at_s: number | null;
  lied_at_s: number | null;
  misbehaved_at_s: number | null;
  /** When the last honest peer convicted it, if all did. */
  convicted_at_s: number | null;
  convicted_by: number;
  /** By some honest peer, before it had broken any rule. */
  falsely_convicted: boolean;
  ever_suspected: boolean;
  /** Null on a track. */
  targets_reached: number | null;
  /** The last that it signed, true or not. Null where the game has no score. */
  score: number | null;
  /** These three are there under churn. Each is null for a peer that did not do so in mid-match. */
  joined_at_s?: number | null;
  left_at_s?: number | null;
  left?: 'properly' | 'abruptly' | null;
}

/** One machine that joined a hosted match. */
export interface MachineResult {
  address: string;
  /** Places in the result's `peers`. */
  peers: number[];
  processes: number;
  /** How far its clock may have been from the host's. */
  clock_uncertainty_s: number | null;
  /** For how long in all the host had no contact with it, before it came back. */
  cut_off_s: number;
  lost: boolean;
}

/** The result of one architecture. */
export interface MatchResult extends Figures {
  digest: string;
  /** How the envelopes really went. Null where all goes through a server. */
  spread: Spread | null;
  /** The best first, as most honest peers have it, or the server. Empty where there is none. */
  podium: Place[];
  peers: PeerResult[];
  packets: PacketCounts;
  full_links: FullLink[];
}

export interface Result extends MatchResult {
  format: typeof RESULT_FORMAT;
  scenario: Scenario;
  /** How many seeds the figures pool, from the scenario's on. `podium`, `peers`, `packets` and `full_links` are the first's. */
  runs: number;
  /** The backend that really ran. */
  backend: string;
  baselines: Partial<Record<BaselineName, MatchResult>>;
  expectations: ExpectationResult[];
  /** Stopped early: the figures cover only what was played. */
  interrupted: boolean;
  /** The places in `peers` of the ships that people flew, if any did. The seed will not reproduce it. */
  piloted?: number[];
  warnings: string[];
  /** `processes` is there on libp2p. */
  timing: { wall_s: number; clock_lag_s: number | null; processes?: number; threads?: number };
  /** Of a hosted match. */
  machines?: MachineResult[];
}

/** With the measures that its figures come from, for pooling with other runs. */
export function resultOf(played: Played): { result: MatchResult; measures: Measures } {
  const facts = factsOf(played);
  const measures = measuresOf(facts);
  const result = {
    digest: played.observations.digest,
    spread: played.layout.spread ?? null,
    ...figuresOfRun(measures),
    podium: podiumOf(played).places,
    peers: facts.verdicts.map((verdict, peer) => peerResult(played, peer, verdict)),
    packets: played.links.packets,
    full_links: fullLinksOf(played),
  };
  return { result, measures };
}

function peerResult(played: Played, peer: number, verdict: Verdict): PeerResult {
  const { participants, players, match, observations } = played;
  const { id, cheating, lying, faults, link, stay } = participants.roster[peer];
  const seconds = (ms?: number): number | null => (ms === undefined ? null : Math.round(ms) / 1000);
  const cheat = cheating ? cheatName(cheating) : verdict.cheatedMs === undefined ? null : 'track';
  const until = (ms: number): number | undefined =>
    ms > 0 && ms <= played.outcome.elapsedMs ? ms : undefined;
  const how = stay.abrupt ? 'abruptly' : 'properly';
  return {
    id,
    role: cheat ? 'cheater' : lying ? 'corrupt-referee' : 'honest',
    standing: verdict.standing,
    cheat,
    lie: lying ? lieName(lying) : null,
    faults: faults.map(({ fault }) => fault),
    link: link ?? null,
    cheated_at_s: seconds(verdict.cheatedMs),
    lied_at_s: seconds(verdict.liedMs),
    misbehaved_at_s: seconds(verdict.mischiefMs),
    convicted_at_s: seconds(verdict.convictedMs),
    convicted_by: verdict.convictedBy,
    falsely_convicted: verdict.falselyConvicted,
    ever_suspected: verdict.everSuspected,
    targets_reached: players[peer].flightLog?.targetsReached ?? null,
    score: match.game.scored ? (observations.scores.get(peer) ?? 0) : null,
    ...(match.open && {
      joined_at_s: seconds(until(stay.joinMs)),
      left_at_s: seconds(until(stay.leaveMs)),
      left: until(stay.leaveMs) === undefined ? null : how,
    }),
  };
}

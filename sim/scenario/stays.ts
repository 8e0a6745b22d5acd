// Who is in a match, and when. It follows from the seed alone, so a match and its baselines share it.
import { commonRules } from '../../games/settings.js';
import { Schedule, SETTLING_EPOCHS } from '../../protocol/schedule.js';
import { randomFor } from './random.js';
import { settingsOf, type Scenario } from './schema.js';

/** Under churn this founder is honest and never leaves, so that someone's verdicts can be read at the end. */
export const LASTING_PEER = 0;

/** One member's time in the match. Whatever concerns leaving is Infinity for one that stays to the end. */
export interface Stay {
  /** When it is admitted, and comes online. */
  joinMs: number;
  firstEpoch: number;
  /** When that epoch begins. */
  startMs: number;
  /** When its player stops. */
  leaveMs: number;
  /** The last epoch that it plays to the end. */
  lastEpoch: number;
  /** Set if it leaves without a word. */
  abrupt: boolean;
  offlineMs: number;
}

export const WHOLE_STAY: Stay = {
  joinMs: 0,
  firstEpoch: 0,
  startMs: 0,
  leaveMs: Infinity,
  lastEpoch: Infinity,
  abrupt: false,
  offlineMs: Infinity,
};

/** By member: the founders, and then the newcomers in the order in which they join. */
export function staysOf(scenario: Scenario): Stay[] {
  const { seed, peers, churn } = scenario;
  const stays = Array<Stay>(peers).fill(WHOLE_STAY);
  if (!churn) return stays;
  const rules = commonRules(settingsOf(scenario));
  const schedule = new Schedule(rules);

  const arrivals = randomFor(seed, 'churn/joins');
  for (let joinMs = 0; churn.joins > 0;) {
    joinMs += exponential(1000 / churn.joins, arrivals);
    const firstEpoch = schedule.nextOpenEpoch(joinMs);
    if (!schedule.inPlay(firstEpoch)) break;
    stays.push({ ...WHOLE_STAY, joinMs, firstEpoch, startMs: schedule.endMs(firstEpoch - 1) });
  }

  return stays.map((stay, member) => {
    if (churn.stay === 'forever' || member === LASTING_PEER) return stay;
    const random = randomFor(seed, `churn/stay/${member}`);
    const leaveMs = stay.startMs + exponential(1000 * churn.stay, random);
    if (leaveMs >= schedule.tickMs(rules.ticks)) return stay;
    const [epoch, abrupt] = [Math.floor(leaveMs / schedule.epochMs), random() < churn.abrupt];
    const offlineMs = abrupt ? leaveMs : schedule.endMs(epoch + SETTLING_EPOCHS);
    return { ...stay, leaveMs, lastEpoch: epoch - 1, abrupt, offlineMs };
  });
}

function exponential(mean: number, random: () => number): number {
  return -mean * Math.log(1 - random());
}

export function isOnline({ joinMs, offlineMs }: Stay, atMs: number): boolean {
  return atMs >= joinMs && atMs < offlineMs;
}

/** When it goes without a word. Infinity if it does not. */
export function vanishesMs({ abrupt, leaveMs }: Stay): number {
  return abrupt ? leaveMs : Infinity;
}

/** For how long all of `stays` are online together, between two moments. */
export function onlineMs(stays: readonly Stay[], fromMs: number, toMs: number): number {
  const startMs = Math.max(fromMs, ...stays.map(({ joinMs }) => joinMs));
  return Math.max(0, Math.min(toMs, ...stays.map(({ offlineMs }) => offlineMs)) - startMs);
}

/** Of the match's first `ms`. */
export function shareOnline(stay: Stay, ms: number): number {
  return ms > 0 ? onlineMs([stay], 0, ms) / ms : Number(isOnline(stay, 0));
}

export function mostOnline(stays: readonly Stay[]): number {
  const moments = [...new Set(stays.map(({ joinMs }) => joinMs))];
  return Math.max(...moments.map((atMs) => stays.filter((stay) => isOnline(stay, atMs)).length));
}

// Who cheats, lies, suffers faults or has which link.
import { shuffled } from '../../protocol/crypto.js';
import type { Cheater } from '../adversaries/cheats.js';
import type { CorruptReferee, Fault } from '../scenario/adversaries.js';
import { randomFor } from '../scenario/random.js';
import type { Scenario } from '../scenario/schema.js';
import { LASTING_PEER, type Stay } from '../scenario/stays.js';
import { gathered } from './regions.js';

export type Lying = Omit<CorruptReferee, 'count'>;

export interface Role {
  stay: Stay;
  cheating?: Cheater;
  lying?: Lying;
  /** Set if a person may fly it. */
  human?: true;
  faults: Fault[];
  /** Its entry of `network.links`, if it has one. */
  link?: number;
}

export function isHonest({ cheating, lying }: Role): boolean {
  return !cheating && !lying;
}

export function assignRoles(scenario: Scenario, roster: readonly Role[]): void {
  const { seed, peers, cheaters, corrupt_referees, churn } = scenario;
  const dishonest = [...cheaters, ...corrupt_referees].reduce((sum, { count }) => sum + count, 0);
  const lots = gathered(scenario, shuffled(peers, randomFor(seed, 'parts')), dishonest);
  if (churn) lots.push(...lots.splice(lots.indexOf(LASTING_PEER), 1));
  const free = lots.map((index) => roster[index]);
  for (const entry of cheaters) {
    for (const participant of free.splice(0, entry.count)) {
      participant.cheating = entry;
      participant.lying = entry.lie && { lie: entry.lie, start: 0 };
    }
  }
  for (const entry of corrupt_referees)
    for (const participant of free.splice(0, entry.count)) participant.lying = entry;
  for (const participant of free.slice(free.length - (scenario.humans ?? 0)))
    participant.human = true;
  const linked = [...free, ...lots.slice(0, dishonest).map((index) => roster[index])];
  scenario.network.links.forEach(({ count }, link) => {
    for (const participant of linked.splice(0, count)) participant.link = link;
  });

  // Newcomers take the founders' parts in turn, so that each part keeps its share of the match.
  for (let index = peers; index < roster.length; index++) {
    const [newcomer, { cheating, lying, link }] = [roster[index], roster[index % peers]];
    newcomer.link = link;
    newcomer.cheating = cheating && postponed(cheating, newcomer.stay);
    newcomer.lying = lying && postponed(lying, newcomer.stay);
  }
  const order = churn ? shuffled(roster.length, randomFor(seed, 'churn/faults')) : lots;
  strike(
    scenario.network.faults,
    order.map((index) => roster[index]),
  );
}

/** `start` and `stop` count from the peer's own first tick. */
function postponed<Entry extends { start: number; stop?: number }>(
  entry: Entry,
  { startMs }: Stay,
): Entry {
  const { start, stop } = entry;
  const later = (seconds: number): number => seconds + startMs / 1000;
  return { ...entry, start: later(start), stop: stop === undefined ? undefined : later(stop) };
}

/** A fault strikes those who are there as it starts, the honest first. Each goes on from where the last left off. */
function strike(faults: readonly Fault[], order: readonly Role[]): void {
  let struck = 0;
  for (const fault of faults) {
    const atMs = 1000 * fault.start;
    const there = order.filter(({ stay }) => stay.joinMs <= atMs && atMs < stay.leaveMs);
    const honest = there.filter(isHonest);
    const queue = [
      ...honest.slice(struck % honest.length),
      ...honest.slice(0, struck % honest.length),
      ...there.filter((role) => !isHonest(role)),
    ];
    for (const participant of queue.slice(0, fault.count)) participant.faults.push(fault);
    struck += fault.count;
  }
}

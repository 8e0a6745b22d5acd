// What a scenario with `churn` may not have.
import { MAX_PEERS } from '../../games/settings.js';
import { quoted } from '../../io/input-error.js';
import { behaviourOf } from '../adversaries/cheats.js';
import type { Path } from './draft.js';
import type { Scenario } from './schema.js';
import { hasSectors, MAX_UNSECTORED } from './sectors.js';
import type { ScenarioSource } from './source.js';

/** The scorer keeps a word for each pair of members. */
const MOST_MEMBERS = 4096;

export function checkChurn(scenario: Scenario, source: ScenarioSource, purpose: string): void {
  const { churn, referees, tracks, humans, cheaters } = scenario;
  if (!churn) return;
  const refuse = (path: Path, problem: string): never => {
    throw source.error(path, `${problem}, or leave out churn`);
  };
  if (purpose !== 'match')
    throw source.error(['churn'], 'only a match has players that come and go; set churn to off');
  if (referees.tally === 'majority')
    refuse(
      ['referees', 'tally'],
      'a majority needs seats on which all agree, and under churn they need not; use proof',
    );
  if (referees.near_seats)
    refuse(['referees', 'near_seats'], 'pools of seats need a fixed roster; set this to off');
  if (tracks)
    refuse(
      ['tracks'],
      'a track starts with the match, so no newcomer can fly one; leave out tracks',
    );
  if (humans) refuse(['humans'], "a person's ship cannot come and go by the seed; set this to 0");
  cheaters.forEach((entry, i) => {
    if (behaviourOf(entry).sharesKey && entry.count > 0)
      refuse(
        ['cheaters', i, 'cheat'],
        `${quoted(entry.cheat)} needs an accomplice that stays with its friends; use another cheat`,
      );
  });
  if (!hasSectors(scenario)) checkSectorless(scenario, source);
  checkMembers(scenario, source);
}

/** `sectors: auto` goes by those who are there at the start. */
function checkSectorless(scenario: Scenario, source: ScenarioSource): void {
  const { peers, duration } = scenario;
  const { joins, stay } = scenario.churn!;
  const atEnd =
    stay === 'forever'
      ? peers + joins * duration
      : joins * stay + (peers - joins * stay) * Math.exp(-duration / stay);
  if (Math.round(atEnd) > MAX_UNSECTORED)
    throw source.error(
      ['churn', 'joins'],
      `about ${Math.round(atEnd)} would be playing at the end, and at most ${MAX_UNSECTORED} can all hear each other; use fewer joins, a shorter stay, or network.sectors: on`,
    );
}

/** By the mean, so that a scenario is taken with every seed or with none. */
function checkMembers({ peers, duration, network, churn }: Scenario, source: ScenarioSource): void {
  const members = Math.round(peers + churn!.joins * duration);
  const most = Math.min(MOST_MEMBERS, MAX_PEERS[network.transport]);
  if (members <= most) return;
  throw source.error(
    ['churn', 'joins'],
    `about ${members} peers would play in all, and the ${network.transport} network takes at most ${most}; use fewer joins (a bare number is in joins a second), or a shorter duration`,
  );
}

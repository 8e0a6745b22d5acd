// A user's own flights, as a kernel gets them.
import { extname, resolve } from 'node:path';
import { batchOf, type Batch } from '../../games/race/kernels/kernel.js';
import { longestLead } from '../../games/race/kernels/thrust.js';
import type { RaceMatch } from '../../games/race/race.js';
import { adversaryContextFor, ownFlight } from '../participants/flights.js';
import { matchOf, participantsOf } from '../participants/participants.js';
import { loadScenario, parseScenario } from '../scenario/load.js';
import type { Scenario } from '../scenario/schema.js';

const MOST = { movers: 4, epochs: 30 };

/** `path` is a movement file or folder, or a YAML scenario, whose cheats are left out. Throws an InputError. */
export async function honestBatches(path: string, tickRate?: number): Promise<Batch[][]> {
  const participants = await participantsOf(scenarioAt(path, tickRate));
  const match = matchOf(participants) as RaceMatch;
  const { schedule, rules, game } = match;
  return participants.roster.slice(0, MOST.movers).map((participant, mover) => {
    const adversary = adversaryContextFor(participants, participant, match, () => undefined);
    const { flight } = ownFlight(participant, adversary);
    const samples = [game.spawn(mover)];
    const epochs = Math.min(MOST.epochs, match.finalEpochOf(mover) + 1);
    return Array.from({ length: epochs }, (_, epoch) => {
      const lead = Math.min(samples.length, longestLead(rules.tickRate));
      const [first, ticks] = [schedule.firstTick(epoch), match.ticksDueIn(mover, epoch)];
      for (let tick = first; tick < first + ticks; tick++)
        samples.push(flight.advance(samples.at(-1)!, tick));
      return batchOf(game.limitsOf(mover), samples.slice(-lead - ticks), lead);
    });
  });
}

function scenarioAt(path: string, tickRate?: number): Scenario {
  const rate =
    tickRate === undefined
      ? []
      : [{ flag: '--tick-rate', key: 'game.tick_rate', value: `${tickRate}` }];
  if (/^\.ya?ml$/i.test(extname(path))) return loadScenario(path, rate, 'flights').scenario;
  const files = { flag: '--flights', key: 'tracks.files', value: JSON.stringify([resolve(path)]) };
  const text = JSON.stringify({ peers: MOST.movers, referees: { kernels: ['thrust'] } });
  return parseScenario(text, 'flights.json', [files, ...rate], 'flights').scenario;
}

// What is replayed: the stepped segments of a real race, one for each client and second.
import type { JudgedGame } from '../games/device.js';
import { encodeEntrant, gameIdOf } from '../games/race/charter.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { RaceMover } from '../games/race/mover.js';
import { packSegments, verdictOn, type PackedSegments } from '../games/race/packed.js';
import { PilotedFlight, type Flight } from '../games/race/physics/flight.js';
import { DEFAULT_SHIP, DEFAULT_WORLD, shipLimits } from '../games/race/physics/limits.js';
import type { RaceMatch } from '../games/race/race.js';
import type { SteppedMovement } from '../games/race/stepped-movement.js';
import { NO_BYTES } from '../protocol/crypto.js';
import type { Movement, Vote } from '../protocol/game.js';
import { arrival, unsignedMatch, type Arrived } from './match.js';
import { cheats, CLIENT_TICKS, CLIENTS, FLIGHTS, TELEPORT } from './workload.js';

export const SEGMENT_TICKS = 40;
const EPOCHS = CLIENT_TICKS / SEGMENT_TICKS;

export interface AuditLoad {
  game: JudgedGame;
  ticks: number;
  arrived: readonly Arrived[];
  movements: readonly Movement[];
  /** The reference's. */
  votes: readonly Vote[];
}

export interface RaceLoad extends AuditLoad {
  packed: PackedSegments;
  /** The reference's. */
  verdicts: Int32Array;
}

interface Flown extends Arrived {
  verdict: readonly number[];
  vote: Vote;
}

let race: RaceMatch | undefined;
let last: RaceLoad | undefined;
const flights: Flown[][] = [];

/** One client's chain after another's. `ticks` is a whole number of segments. */
export function raceLoad(ticks: number): RaceLoad {
  if (last?.ticks === ticks) return last;
  const match = (race ??= openRace());
  const clientOf = (i: number): number => Math.floor(i / EPOCHS) % CLIENTS;
  const flown = Array.from({ length: ticks / SEGMENT_TICKS }, (_, i) => {
    const flight = clientOf(i) % FLIGHTS;
    return (flights[flight] ??= fly(match, flight))[i % EPOCHS];
  });
  const arrived = flown.map(({ header, body }, i) =>
    arrival({ ...header, author: clientOf(i) }, body),
  );
  const movements = arrived.map((one) => decode(match, one));
  return (last = {
    game: match.game,
    ticks,
    arrived,
    movements,
    votes: flown.map(({ vote }) => vote),
    packed: packSegments(movements.map(({ wire }) => wire)),
    verdicts: Int32Array.from(flown.flatMap(({ verdict }) => verdict)),
  });
}

function decode({ game }: RaceMatch, { header, body }: Arrived): SteppedMovement {
  return game.decode(header, body, []) as SteppedMovement;
}

function fly(match: RaceMatch, author: number): Flown[] {
  const pilot = new PilotedFlight(match.game.course(author), match.game.limitsOf(author));
  const mover = new RaceMover(match, author, cheats(author) ? teleporting(pilot) : pilot);
  return Array.from({ length: EPOCHS }, (_, epoch) => {
    const { body, claim } = mover.close(epoch);
    const arrived = arrival({ author, epoch, ...claim }, body);
    const movement = decode(match, arrived);
    return { ...arrived, verdict: verdictOn(movement.wire), vote: movement.judge() };
  });
}

function teleporting(pilot: Flight): Flight {
  return {
    advance(from, tick) {
      const ship = pilot.advance(from, tick);
      if (tick === TELEPORT.tick) ship.px = (ship.px + TELEPORT.distance) | 0;
      return ship;
    },
  };
}

function openRace(): RaceMatch {
  const tickRate = SEGMENT_TICKS;
  const entrant = { limits: shipLimits({ ...DEFAULT_WORLD, tickRate }, DEFAULT_SHIP) };
  const { name, version } = KERNELS.replay;
  const kernels = [{ name, version, hash: NO_BYTES, options: '', firstEpoch: 0 }];
  const rules = { tickRate, ticks: CLIENT_TICKS, game: gameIdOf({ kernels }, [entrant]) };
  return unsignedMatch(rules, encodeEntrant(entrant)) as RaceMatch;
}

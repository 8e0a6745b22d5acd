// What is replayed: the stepped segments of a real race, one for each client and second.
import { createHash } from 'node:crypto';
import { openMatch } from '../games/open.js';
import { encodeEntrant, gameIdOf } from '../games/race/charter.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { RaceMover } from '../games/race/mover.js';
import { packSegments, verdictOn, type PackedSegments } from '../games/race/packed.js';
import { PilotedFlight, type Flight } from '../games/race/physics/flight.js';
import { DEFAULT_SHIP, DEFAULT_WORLD, shipLimits } from '../games/race/physics/limits.js';
import type { Race, RaceMatch } from '../games/race/race.js';
import type { SteppedMovement } from '../games/race/stepped-movement.js';
import { encodeCharter, readCharter } from '../protocol/charter.js';
import { NO_BYTES, words, type Bytes, type Crypto } from '../protocol/crypto.js';
import type { Vote } from '../protocol/game.js';
import { Header, Rules } from '../protocol/generated/wire.js';
import { cheats, CLIENT_TICKS, CLIENTS, FLIGHTS, TELEPORT } from './workload.js';

export const SEGMENT_TICKS = 40;
const EPOCHS = CLIENT_TICKS / SEGMENT_TICKS;

/** The game draws its course from a hash. No signature is made or checked here. */
const HASH_ONLY: Crypto = {
  hash: (...parts) => new Uint8Array(createHash('sha256').update(Buffer.concat(parts)).digest()),
  verify: () => false,
};

/** A segment as its envelope holds it. */
export interface Arrived {
  header: Header;
  body: Bytes;
}

interface Flown extends Arrived {
  /** The reference's. */
  verdict: readonly number[];
  vote: Vote;
}

export interface SegmentLoad {
  ticks: number;
  /** Each has a header and a body of its own. */
  arrived: readonly Arrived[];
  movements: readonly SteppedMovement[];
  packed: PackedSegments;
  /** What the reference gives. */
  verdicts: Int32Array;
  votes: readonly Vote[];
}

export class SegmentWorkload {
  private readonly match = openRace();
  private readonly flights: Flown[][] = [];
  private last?: SegmentLoad;

  get game(): Race {
    return this.match.game;
  }

  /** As many segments as hold `ticks`, one client's chain after another's. */
  load(ticks: number): SegmentLoad {
    const length = Math.ceil(ticks / SEGMENT_TICKS);
    if (this.last?.arrived.length === length) return this.last;
    const clientOf = (i: number): number => Math.floor(i / EPOCHS) % CLIENTS;
    const flown = Array.from({ length }, (_, i) => this.flight(clientOf(i) % FLIGHTS)[i % EPOCHS]);
    const arrived = flown.map(({ header, body }, i) => ({
      header: Header.decode(Header.encode({ ...header, author: clientOf(i) })),
      body: body.slice(),
    }));
    const movements = arrived.map((one) => this.decode(one));
    return (this.last = {
      ticks: length * SEGMENT_TICKS,
      arrived,
      movements,
      packed: packSegments(movements.map(({ wire }) => wire)),
      verdicts: Int32Array.from(flown.flatMap(({ verdict }) => verdict)),
      votes: flown.map(({ vote }) => vote),
    });
  }

  decode({ header, body }: Arrived): SteppedMovement {
    return this.game.decode(header, body, []) as SteppedMovement;
  }

  private flight(author: number): Flown[] {
    return (this.flights[author] ??= this.fly(author));
  }

  private fly(author: number): Flown[] {
    const pilot = new PilotedFlight(this.game.course(author), this.game.limitsOf(author));
    const mover = new RaceMover(this.match, author, cheats(author) ? teleporting(pilot) : pilot);
    return Array.from({ length: EPOCHS }, (_, epoch) => {
      const { body, claim } = mover.close(epoch);
      const header = Header.decode(Header.encode({ author, epoch, ...claim }));
      const movement = this.decode({ header, body });
      return { header, body, verdict: verdictOn(movement.wire), vote: movement.judge() };
    });
  }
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
  const game = gameIdOf({ kernels }, [entrant]);
  const chosen = { tickRate, epochTicks: SEGMENT_TICKS, ticks: CLIENT_TICKS, seats: 1, game };
  const members = Array.from({ length: CLIENTS }, (_, client) => ({
    publicKey: words(client),
    link: NO_BYTES,
    data: encodeEntrant(entrant),
  }));
  const charter = encodeCharter(Rules.decode(Rules.encode(chosen)), members);
  return openMatch(HASH_ONLY, readCharter(HASH_ONLY, charter)) as RaceMatch;
}

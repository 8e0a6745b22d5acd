// The space race under `attach`, with the default arena, ships and course.
import { equals } from 'uint8arrays/equals';
import { encodeEntrant, gameIdOf } from '../games/race/charter.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { raceMovementIn } from '../games/race/movement.js';
import { RaceMover } from '../games/race/mover.js';
import { METRE } from '../games/race/physics/fixed.js';
import { Lap } from '../games/race/physics/flight.js';
import { DEFAULT_SHIP, DEFAULT_WORLD, RANGES, shipLimits } from '../games/race/physics/limits.js';
import { FULL_THROTTLE, packControls, type Ship } from '../games/race/physics/ship.js';
import { stepped } from '../games/race/physics/step.js';
import { perAxis, type Vector } from '../games/race/physics/vector.js';
import type { RaceMatch } from '../games/race/race.js';
import { readShips } from '../games/race/samples.js';
import { QueuedFlight } from '../games/sampled/queued-flight.js';
import { stateOf, type State } from '../games/sampled/state.js';
import { parseUserValue } from '../games/user-value.js';
import { InputError } from '../io/input-error.js';
import { choice, keys } from '../io/values.js';
import type { MoverContext } from '../peer/mover.js';
import type { Charter } from '../protocol/charter.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import { GameId } from '../protocol/generated/wire.js';
import { within } from '../protocol/limits.js';
import type { JoinableGame, OwnGame, OwnPlayer, Tell } from './own-game.js';

/** A player's own ship. */
export interface RaceState extends State {
  /** How many targets it has reached. */
  readonly score: number;
  /** The next one, in metres. */
  readonly target: Vector;
}

const THROTTLES = 5;
const TELEPORT = 20 * METRE;
const inputOptions = keys({ cheat: choice('cheat', ['teleport']).optional() }).optional();

/** For a player that joins. */
export const RACE: JoinableGame = {
  code: {},
  isIn: isDefaultRace,
  join: (match, self) => new RacePlayer(match as RaceMatch, self),
};

export function raceGame(tickRate: number, players: number): OwnGame {
  const entrant = { limits: shipLimits({ ...DEFAULT_WORLD, tickRate }, DEFAULT_SHIP) };
  const { name, version } = KERNELS.replay;
  const kernels = [{ name, version, hash: NO_BYTES, options: '', firstEpoch: 0 }];
  const id = gameIdOf({ kernels }, [entrant]);
  const data = Array<Bytes>(players).fill(encodeEntrant(entrant));
  const compared = { 'another version of the race': [id.version, [...id.options], [...data[0]]] };
  return { ...RACE, id, data, compared };
}

/** In any other race, as one with wells, a ship that is flown here would be convicted. */
function isDefaultRace(charter: Charter): boolean {
  const { tickRate } = charter.rules;
  within('tick rate', tickRate, RANGES.tickRate.min, RANGES.tickRate.max);
  const { id, data } = raceGame(tickRate, charter.peers);
  return (
    equals(GameId.encode(id), GameId.encode(charter.rules.game!)) &&
    data.every((own, member) => equals(own, charter.member(member).data))
  );
}

class RacePlayer implements OwnPlayer {
  readonly handedBy = 'input';
  private flight!: QueuedFlight;
  private lap!: Lap;

  constructor(
    private readonly match: RaceMatch,
    private readonly self: number,
  ) {}

  readonly moverFor = (context: MoverContext): RaceMover => {
    const { match, self } = this;
    this.flight = new QueuedFlight(match.game.spawn(self));
    const mover = new RaceMover(match, self, this.flight, context);
    // A player that joins late, or comes back, goes on from there.
    [this.flight.last, this.flight.readyTick] = [mover.ship, mover.playedTick];
    this.lap = new Lap(match.game.course(self), mover.targetsReached);
    return mover;
  };

  get lastTick(): number {
    return this.flight.readyTick;
  }

  get state(): RaceState {
    const { target, targetsReached } = this.lap;
    return {
      ...stateOf(this.flight.last, this.match.rules.tickRate),
      score: targetsReached,
      target: perAxis((axis) => target[axis] / METRE),
    };
  }

  accept(input: unknown, source: string, options?: unknown): () => void {
    if (!isControls(input)) {
      throw new InputError(
        { source },
        `an input is a Uint8Array of five throttles, each from 0 to ${FULL_THROTTLE}: main, up, down, left, right`,
      );
    }
    const cheat = parseUserValue(inputOptions, options, source)?.cheat;
    const [main, up, down, left, right] = input;
    const controls = packControls({ main, up, down, left, right });
    return () => {
      const { flight, lap, match, self } = this;
      lap.pass(flight.last);
      const ship = stepped(flight.last, controls, match.game.limitsOf(self));
      // Towards the middle, to stay in the arena. Equal jumps to and fro would cancel, and be no cheat.
      if (cheat) ship.px += ship.px > 0 ? -TELEPORT : TELEPORT + 1;
      flight.add(ship);
    };
  }

  seeUpdate(tick: number, state: Bytes, tell: Tell): void {
    this.see(tick, readShips(state)[0], tell);
  }

  seeSegment(segment: Segment, everyTick: boolean, tell: Tell): void {
    const movement = raceMovementIn(segment);
    // The ticks before the last are on no wire, and take a replay.
    if (everyTick)
      movement.flown
        .slice(0, -1)
        .forEach((ship, i) => this.see(movement.firstTick + i, ship, tell));
    this.see(movement.lastTick, movement.body.end, tell);
  }

  private see(tick: number, ship: Ship, tell: Tell): void {
    const state = stateOf(ship, this.match.rules.tickRate);
    tell(tick, { position: state.position, state });
  }
}

function isControls(input: unknown): input is Uint8Array {
  return (
    input instanceof Uint8Array &&
    input.length === THROTTLES &&
    input.every((throttle) => throttle <= FULL_THROTTLE)
  );
}

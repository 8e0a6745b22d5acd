// The race without the protocol around it: a match that nobody signs, and ships flown by epochs.
import { openMatch } from '../../../games/open.js';
import { encodeEntrant, gameIdOf, type Chosen } from '../../../games/race/charter.js';
import type { KernelId, Surroundings } from '../../../games/race/generated/race.js';
import type { PlugIn } from '../../../games/race/kernel-schedule.js';
import type { KernelName } from '../../../games/race/kernels/kernel.js';
import { KERNELS } from '../../../games/race/kernels/registry.js';
import type { RaceMovement } from '../../../games/race/movement.js';
import { RaceMover } from '../../../games/race/mover.js';
import { TOP_SPEED } from '../../../games/race/physics/body.js';
import { METRE, UNIT } from '../../../games/race/physics/fixed.js';
import { PilotedFlight, type Flight } from '../../../games/race/physics/flight.js';
import { shipLimits } from '../../../games/race/physics/limits.js';
import type { Vector } from '../../../games/race/physics/vector.js';
import type { RaceMatch } from '../../../games/race/race.js';
import { systemCrypto } from '../../../net/crypto.js';
import type { MoverContext } from '../../../peer/mover.js';
import { encodeCharter, readCharter } from '../../../protocol/charter.js';
import { NO_BYTES, words, type Bytes } from '../../../protocol/crypto.js';
import type { Claim } from '../../../protocol/game.js';
import { Header, Rules } from '../../../protocol/generated/wire.js';

/** A sun, and a belt of asteroids round it. */
export const BELT: Surroundings = {
  collisions: true,
  restitution: UNIT / 2,
  lag: 2,
  wells: [{ x: 0, y: 0, z: 0, radius: 60 * METRE, pull: 200_000 }],
  fields: [
    {
      count: 400,
      leastRadius: 2 * METRE,
      mostRadius: 8 * METRE,
      belt: { orbits: 0, inner: 180 * METRE, outer: 280 * METRE, thickness: 40 * METRE },
    },
  ],
};

export function builtIn(name: KernelName, firstEpoch = 0, lastEpoch?: number): KernelId {
  const { version } = KERNELS[name];
  return { name, version, hash: NO_BYTES, options: '', firstEpoch, lastEpoch };
}

export interface RigOptions extends Partial<Chosen> {
  seed?: number;
  peers?: number;
  tickRate?: number;
  epochTicks?: number;
  ticks?: number;
  gravity?: Vector;
  bounds?: Vector;
  plugIns?: PlugIn[];
}

export function raceOf({
  seed = 1,
  peers = 2,
  tickRate = 40,
  epochTicks = tickRate,
  ticks = 30 * tickRate,
  gravity = [0, 0, -9.81],
  bounds = [1000, 1000, 1000],
  plugIns,
  kernels = (['thrust', 'reach', 'replay', 'contact'] as const).map((name) => builtIn(name)),
  ...chosen
}: RigOptions = {}): RaceMatch {
  const limits = shipLimits({ tickRate, gravity, bounds, drag: 0 }, { radius: 2, density: 100 });
  const entrant = chosen.surroundings
    ? { limits: { ...limits, topSpeed: TOP_SPEED }, hull: { radius: 2 * METRE, mass: 64 } }
    : { limits };
  const game = gameIdOf({ kernels, ...chosen }, [entrant]);
  const rules = Rules.decode(Rules.encode({ tickRate, epochTicks, ticks, seats: 1, game }));
  const members = Array.from({ length: peers }, (_, peer) => ({
    publicKey: words(peer),
    link: words(seed),
    data: encodeEntrant(entrant),
  }));
  return openMatch(systemCrypto, readCharter(systemCrypto, encodeCharter(rules, members)), {
    plugIns,
  });
}

export function headerOf(author: number, epoch: number, claim: Partial<Claim>): Header {
  return Header.decode(Header.encode({ author, epoch, ...claim }));
}

export function pilotIn({ game }: RaceMatch, mover = 0): PilotedFlight {
  return new PilotedFlight(game.course(mover), game.limitsOf(mover));
}

export interface Flown {
  header: Header;
  body: Bytes;
  cited: Header[];
  movement: RaceMovement;
  /** What the mover's updates would have held. */
  states: Bytes[];
}

export function flyEpoch(match: RaceMatch, mover: RaceMover, epoch: number): Flown {
  const [first, ticks] = [match.schedule.firstTick(epoch), match.ticksDueIn(0, epoch)];
  mover.advanceTo(first + ticks - 1);
  const states = Array.from({ length: ticks }, (_, i) => mover.stateAt(first + i));
  const { body, claim, cited: envelopes } = mover.close(epoch);
  const [header, cited] = [headerOf(0, epoch, claim), envelopes.map(({ fields }) => fields)];
  return { header, body, cited, states, movement: match.game.decode(header, body, cited)! };
}

/** Every segment of member 0. */
export function fly(
  match: RaceMatch,
  flight: Flight = pilotIn(match),
  context?: MoverContext,
): Flown[] {
  const mover = new RaceMover(match, 0, flight, context);
  return Array.from({ length: match.finalEpochOf(0) + 1 }, (_, e) => flyEpoch(match, mover, e));
}

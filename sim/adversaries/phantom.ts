// The phantom trick: an accomplice signs a header for a ship that is not there, and its friend cites it for a kick.
import { writePose } from '../../games/race/claim.js';
import { aroundOf, inSight } from '../../games/race/physics/around.js';
import { stride } from '../../games/race/physics/contact.js';
import { FINE_BITS } from '../../games/race/physics/fixed.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import type { Passage } from '../../games/race/physics/scene.js';
import { positionOf, velocityOf, type Ship } from '../../games/race/physics/ship.js';
import {
  add,
  direction,
  length,
  perAxis,
  scale,
  subtract,
  type Vector,
} from '../../games/race/physics/vector.js';
import { citablePose } from '../../games/race/surroundings.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Envelope, sealEnvelope } from '../../protocol/envelope.js';
import { Header } from '../../protocol/generated/wire.js';
import type { RaceAdversary } from './context.js';
import type { Interceptor } from './intercept.js';
import type { Tamperer } from './tamperer.js';

/** A phantom is judged by how soon the pilot then reaches so many more targets, within so many seconds. */
const LOOK_AHEAD = { targets: 2, seconds: 20 };
/** The shares of an epoch after which a phantom may strike. */
const ONSETS = [0, 0.25, 0.5];
/** Closing speeds, as multiples of that which keeps a ship under full thrust in contact for longest. */
const CLOSING = [0.5, 1];

/** A cheater's ship, as an epoch starts. */
export interface Outset {
  epoch: number;
  ship: Ship;
  targetsReached: number;
}

/** `held`, with the most helpful of a few phantoms in place of the accomplice's ship. None, if none helps. */
export function withPhantom(
  held: Envelope[],
  outset: Outset,
  adversary: RaceAdversary,
): Envelope[] {
  const { match, identity } = adversary;
  const accomplice = adversary.accomplice();
  const epoch = outset.epoch - match.game.citationLag!;
  if (accomplice.index === identity.index || epoch < 0) return held;

  const unaided = lookAhead(outset, adversary);
  let best: { ticks: number; header?: Header } = { ticks: unaided.ticks };
  for (const header of candidates(outset, unaided.path, accomplice.index, adversary)) {
    const phantom = match.game.surroundings!.phantom(header, identity.index);
    const { ticks } = lookAhead(outset, adversary, phantom);
    if (ticks < best.ticks) best = { ticks, header };
  }
  if (!best.header) return held;
  const sections = { segment: NO_BYTES, refereeing: NO_BYTES };
  const signed = Envelope.read(
    match,
    sealEnvelope(match, accomplice.signer, best.header, sections),
  );
  return [...held.filter(({ author }) => author !== accomplice.index), signed!];
}

/** Records each phantom that is cited. Its friend's segment is legal, and the accomplice's second header is not. */
export function recordingPhantoms(tamperer: Tamperer): Interceptor {
  const { adversary, cheater } = tamperer;
  return {
    rewrite(effect) {
      const last = effect.type === 'publish' && tamperer.isLastPacket(effect);
      const own = last ? tamperer.ownIn(effect) : undefined;
      // Only a phantom's header, of all that can be cited, signs no segment.
      const phantom = own?.segment?.cited.find(({ fields }) => fields.segmentHash.length === 0);
      if (own && phantom?.author === adversary.accomplice().index) {
        tamperer.record('mischief', own);
        const atMs = adversary.match.schedule.endMs(own.epoch);
        adversary.record({ kind: 'cheat', what: cheater.cheat, atMs, peer: phantom.author });
      }
      return [effect];
    },
  };
}

/** Flies on among no other bodies. `path` is where each tick of the epoch starts. */
function lookAhead(
  { epoch, ship, targetsReached }: Outset,
  { match, identity: { index } }: RaceAdversary,
  phantom?: Passage,
): { ticks: number; path: Ship[] } {
  const { game, schedule, rules } = match;
  const [limits, hull] = [game.limitsOf(index), game.surroundings!.hullOf(index)];
  const pilot = new PilotedFlight(game.course(index), limits);
  pilot.targetsReached = targetsReached;
  const path: Ship[] = [];
  let ticks = 0;
  for (; ticks < LOOK_AHEAD.seconds * rules.tickRate; ticks++) {
    const [tick, inEpoch] = [schedule.firstTick(epoch) + ticks, ticks < rules.epochTicks];
    if (inEpoch) path.push(ship);
    else if (pilot.targetsReached >= targetsReached + LOOK_AHEAD.targets) break;
    const met = inEpoch && phantom ? inSight(ship, hull, [phantom], tick, 0) : [];
    ship = pilot.advance(ship, tick, aroundOf(ship, hull, met, limits.engine));
  }
  return { ticks, path };
}

/** Headers of ships that run into `path` from behind: towards the target, along the burn, or against the flight. */
function* candidates(
  { epoch, targetsReached }: Outset,
  path: readonly Ship[],
  accomplice: number,
  { match, identity: { index } }: RaceAdversary,
): Generator<Header> {
  const { game, rules } = match;
  const { lag } = game.surroundings!;
  const course = game.course(index);
  const reach =
    game.surroundings!.hullOf(index).radius + game.surroundings!.hullOf(accomplice).radius;
  // With the kick, the ship draws away at twice its thrust, so at this speed the centres just meet.
  const longest = Math.sqrt(4 * game.limitsOf(index).engine * reach * 2 ** FINE_BITS);
  const towards = (ship: Ship, ahead: number): Vector =>
    subtract(course[(targetsReached + ahead) % course.length], positionOf(ship));

  for (const onset of ONSETS.map((share) => Math.floor(share * rules.epochTicks))) {
    const ship = path[onset];
    const burn = subtract(velocityOf(path.at(-1)!), velocityOf(ship));
    const ways = [towards(ship, 0), towards(ship, 1), burn, scale(velocityOf(ship), -1)];
    for (const way of ways.filter((one) => length(one) > 0).map(direction)) {
      for (const closing of CLOSING) {
        const velocity = add(velocityOf(ship), scale(way, closing * longest)).map(Math.round);
        const touching = subtract(positionOf(ship), scale(way, reach));
        const flown = (lag - 1) * rules.epochTicks + onset;
        const [px, py, pz] = perAxis(
          (axis) => Math.round(touching[axis]) - flown * stride(velocity[axis]),
        );
        const pose = writePose({ px, py, pz, vx: velocity[0], vy: velocity[1], vz: velocity[2] });
        const header = Header.decode(
          Header.encode({ author: accomplice, epoch: epoch - lag, pose }),
        );
        if (citablePose(header)) yield header;
      }
    }
  }
}

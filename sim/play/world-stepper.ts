// One node's whole world, in which ships meet each other as they are at the same tick.
import { CapabilityError } from '../../backends/backend.js';
import { bodiesOf } from '../../backends/world/columns.js';
import { openWorld, type WorldChoice } from '../../backends/world/open.js';
import type { Pairs, World } from '../../backends/world/world.js';
import { bodyOf, inSight, type Around } from '../../games/race/physics/around.js';
import { IMMOVABLE, noPush, type Body } from '../../games/race/physics/body.js';
import { SIGHT_S } from '../../games/race/physics/dodge.js';
import { gravityOf, wallsOf } from '../../games/race/physics/limits.js';
import type { Neighbour } from '../../games/race/physics/push.js';
import { passageAt, passagesAt, type Passage } from '../../games/race/physics/scene.js';
import type { Ship } from '../../games/race/physics/ship.js';
import { perAxis } from '../../games/race/physics/vector.js';
import type { RaceMatch } from '../../games/race/race.js';
import type { Surroundings } from '../../games/race/surroundings.js';
import { InputError } from '../../io/input-error.js';

/** A world's bodies are fixed in number, so a ship that has left becomes a point outside any arena. */
const GONE: Body = { ...noPush(), px: -(2 ** 31), radius: 0, mass: IMMOVABLE };

/** The world's bodies are numbered as the match's are: the sky's, and then the ships. */
export class WorldStepper {
  /** The tick for which the world's sky is in place. */
  private skyTick = 0;
  private working: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly world: World,
    private readonly surroundings: Surroundings,
    private readonly sightTicks: number,
  ) {}

  /** For a match with surroundings. Throws an InputError if what is chosen cannot run here. */
  static async open(
    match: RaceMatch,
    choice: WorldChoice = 'auto',
    warn: (message: string) => void = () => undefined,
  ): Promise<WorldStepper> {
    const surroundings = match.game.surroundings!;
    const { sky, collisions } = surroundings;
    const [limits, hull] = [match.game.limitsOf(0), surroundings.hullOf(0)];
    const space = {
      bodies: sky.bodies + match.peers,
      gravity: gravityOf(limits),
      drag: limits.drag,
      walls: perAxis((axis) => wallsOf(limits)[axis] + hull.radius),
      restitution: hull.restitution,
      mutual: collisions,
      pulls: sky.wells.map(({ pull }) => pull),
    };
    const world = await openWorld(space, choice, warn).catch((error: unknown) => {
      if (!(error instanceof CapabilityError)) throw error;
      throw new InputError({ source: 'physics.backend' }, error.message);
    });
    return new WorldStepper(world, surroundings, SIGHT_S * limits.tickRate);
  }

  /** What each ship meets in `tick`, from where it starts it. Calls are served in turn. */
  meet(tick: number, ships: readonly (Ship | undefined)[]): Promise<Around[]> {
    const met = this.working.then(() => this.step(tick, ships));
    this.working = met;
    return met;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.working]);
    await this.world.close();
  }

  private async step(tick: number, ships: readonly (Ship | undefined)[]): Promise<Around[]> {
    const { world } = this;
    const { sky } = this.surroundings;
    const hulls = ships.map((_, mover) => this.surroundings.hullOf(mover));
    const leg = sky.legAt(tick);
    // Within a leg, the world flies the sky on by itself.
    if (leg.length > 0 && (tick === leg[0].first || tick !== this.skyTick))
      world.write(0, bodiesOf(passagesAt(leg, tick)));
    this.skyTick = tick + 1;
    const bodies = ships.map((ship, mover) => (ship ? bodyOf(ship, hulls[mover]) : GONE));
    world.write(sky.bodies, bodiesOf(bodies));
    await world.step(1);
    const { px, py, pz, vx, vy, vz } = await world.pushes(sky.bodies, ships.length);
    const partners = partnersIn(await world.pairs(), sky.bodies, ships.length);

    return ships.map((ship, i) => {
      const touched = partners[i].map((id): Neighbour => {
        const other = id - sky.bodies;
        if (other < 0) return passageAt(leg[id], tick);
        const crowd = partners[other].length;
        return { ...bodies[other], crowd, side: i < other ? -1 : 1, pull: 0, id };
      });
      const seen: Passage[] = ship ? inSight(ship, hulls[i], leg, tick, this.sightTicks) : [];
      return {
        push: { px: px[i], py: py[i], pz: pz[i], vx: vx[i], vy: vy[i], vz: vz[i] },
        touched,
        hull: hulls[i],
        neighbours: [...seen, ...touched.filter(({ mass }) => mass !== IMMOVABLE)],
      };
    });
  }
}

/** For each ship, the bodies that it touches. They are sorted, as each world has its own order. */
function partnersIn(pairs: Pairs, firstShip: number, ships: number): number[][] {
  const partners = Array.from({ length: ships }, (): number[] => []);
  pairs.forEach((id, at) => {
    if (id >= firstShip) partners[id - firstShip].push(pairs[at ^ 1]);
  });
  return partners.map((ids) => ids.sort((a, b) => a - b));
}

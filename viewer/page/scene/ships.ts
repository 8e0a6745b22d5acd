import {
  AdditiveBlending,
  Color,
  DoubleSide,
  Group,
  MathUtils,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Quaternion,
  Vector3,
  type Camera,
} from 'three';
import type { MatchInfo, Standing } from '../../api.js';
import { presenceAt } from '../../stays.js';
import { FIELD, shipAt } from '../frames.js';
import { Instances } from './instances.js';
import { COLOUR } from './palette.js';
import { BADGES, flame, hull } from './shapes.js';

/** Each ship's standing, and which ships to mark. */
export interface ShipStyles {
  standings: Standing[];
  /** Ships whose referees disagree now. */
  disputed?: ReadonlySet<number>;
  /** Ships that the ground truth says have broken a rule. */
  guilty?: ReadonlySet<number>;
}

/** What the camera is looking at. */
export interface Focus {
  /** The ship that is followed, or whose segment is shown. */
  ship: number | null;
  /** Whether to keep all other ships out of the way. */
  alone: boolean;
  /** From the camera to its subject, in metres. */
  range: number;
}

/** Beside a segment's paths, ships are drawn no larger than this, in pixels of radius. */
const ASIDE_PX = { mover: 30, other: 11 };
const AHEAD = new Vector3(1, 0, 0);
const [position, nozzle, push] = [new Vector3(), new Vector3(), new Vector3()];
const [perch, paint] = [new Vector3(), new Color()];
const [turn, aim] = [new Quaternion(), new Quaternion()];

/** Hulls, flames and badges: six draw calls for any number of ships. */
export class Ships extends Group {
  private readonly hulls: Instances;
  private readonly flames: Instances;
  private readonly badges: Record<keyof typeof BADGES, Instances>;
  /** A far ship is drawn larger than life, at this radius on the screen. */
  private readonly leastPixels: number;

  /** Each ship's radius as it was last drawn, in pixels. */
  readonly pixels: Float32Array;

  constructor(private readonly info: MatchInfo) {
    super();
    const count = info.ships.length;
    const metal = { vertexColors: true, flatShading: true, side: DoubleSide };
    const fire = { vertexColors: true, transparent: true, depthWrite: false };
    const ink = new MeshBasicMaterial({ transparent: true, depthTest: false });
    const badge = (name: keyof typeof BADGES) => new Instances(BADGES[name](), ink, count);
    this.hulls = new Instances(hull(), new MeshLambertMaterial(metal), count);
    this.flames = new Instances(
      flame(),
      new MeshBasicMaterial({ ...fire, blending: AdditiveBlending }),
      2 * count,
    );
    this.badges = {
      suspected: badge('suspected'),
      convicted: badge('convicted'),
      truth: badge('truth'),
      disputed: badge('disputed'),
    };
    this.leastPixels = MathUtils.clamp(80 / Math.sqrt(count), 4, 13);
    this.pixels = new Float32Array(count);
    for (const part of Object.values(this.badges)) part.renderOrder = 1;
    this.add(this.hulls, this.flames, ...Object.values(this.badges));
  }

  /** `pixel` is the angle that one pixel spans. */
  show(pose: Float32Array, styles: ShipStyles, focus: Focus, camera: Camera, pixel: number): void {
    for (const part of this.children as Instances[]) part.begin();
    styles.standings.forEach((standing, ship) => {
      const at = shipAt(ship);
      position.fromArray(pose, at);
      turn.set(pose[at + FIELD.qx], pose[at + FIELD.qy], pose[at + FIELD.qz], pose[at + FIELD.qw]);
      const distance = position.distanceTo(camera.position);
      const span = pixel * distance;
      const aside = focus.alone && ship !== focus.ship;

      let pixels = Math.max(this.info.ships[ship].radius / span, this.leastPixels);
      if (focus.alone) pixels = Math.min(pixels, aside ? ASIDE_PX.other : ASIDE_PX.mover);
      // Whatever comes between the camera and a followed ship shrinks away.
      if (focus.ship !== null && ship !== focus.ship)
        pixels *= MathUtils.smoothstep(distance / focus.range, 0.6, 1.05);
      if (ship !== focus.ship && presenceAt(this.info.ships[ship], pose[0]) !== 'here') pixels = 0;
      this.pixels[ship] = pixels;
      if (pixels < 1) return;

      const size = pixels * span;
      paint.copy(COLOUR[standing]).multiplyScalar(aside ? 0.4 : 1);
      this.hulls.put(position, turn.normalize(), size, paint);
      if (aside) return;
      if (pose[at + FIELD.flying]) {
        this.burn(size, -0.62, 0.19, push.set(1.9 * pose[at + FIELD.main], 0, 0));
        push.set(0, pose[at + FIELD.yaw], pose[at + FIELD.pitch]).multiplyScalar(0.55);
        this.burn(size, 0.8, 0.05, push);
      }
      this.badge(ship, styles, camera, size, span * Math.min(7, this.leastPixels));
    });
  }

  /** A row of signs over the ship. */
  private badge(
    ship: number,
    styles: ShipStyles,
    camera: Camera,
    size: number,
    radius: number,
  ): void {
    const standing = styles.standings[ship];
    const names: (keyof typeof BADGES)[] = standing === 'clear' ? [] : [standing];
    if (standing !== 'convicted' && styles.disputed?.has(ship)) names.push('disputed');
    if (styles.guilty?.has(ship)) names.push('truth');
    names.forEach((name, i) => {
      perch.set(1.2 * radius * (2 * i + 1 - names.length), size + 1.5 * radius, 0);
      perch.applyQuaternion(camera.quaternion).add(position);
      this.badges[name].put(perch, camera.quaternion, radius, COLOUR[name]);
    });
  }

  /** A flame `along` the hull, against a `force` in the ship's own axes. */
  private burn(size: number, along: number, width: number, force: Vector3): void {
    const length = force.length();
    if (length < 0.05) return;
    nozzle.set(along * size, 0, 0).applyQuaternion(turn);
    aim.setFromUnitVectors(AHEAD, force.normalize()).premultiply(turn);
    this.flames.put(nozzle.add(position), aim, width * size, COLOUR.plain, length * size);
  }
}

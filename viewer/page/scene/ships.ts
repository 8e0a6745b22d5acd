import {
  AdditiveBlending,
  DoubleSide,
  Group,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Quaternion,
  Vector3,
  type Camera,
} from 'three';
import type { MatchInfo, Standing } from '../../api.js';
import { FIELD, shipAt } from '../frames.js';
import { Instances } from './instances.js';
import { COLOUR } from './palette.js';
import { BADGES, flame, hull } from './shapes.js';

/** How the ships stand, and which to mark. */
export interface Looks {
  standings: Standing[];
  /** Ships whose referees disagree now. */
  disputed?: ReadonlySet<number>;
  /** Ships that the ground truth says have broken a rule. */
  guilty?: ReadonlySet<number>;
}

const AHEAD = new Vector3(1, 0, 0);
const [position, nozzle, push] = [new Vector3(), new Vector3(), new Vector3()];
const [turn, aim] = [new Quaternion(), new Quaternion()];

/** Hulls, flames and badges: six draw calls for any number of ships. */
export class Ships extends Group {
  private readonly hulls: Instances;
  private readonly flames: Instances;
  private readonly badges: Record<keyof typeof BADGES, Instances>;
  /** A far ship is drawn larger than life, at this radius on the screen. */
  private readonly leastPixels: number;

  constructor(private readonly info: MatchInfo) {
    super();
    const count = info.ships.length;
    const paint = { vertexColors: true, flatShading: true, side: DoubleSide };
    const fire = { vertexColors: true, transparent: true, depthWrite: false };
    const ink = new MeshBasicMaterial({ transparent: true, depthTest: false });
    const badge = (name: keyof typeof BADGES) => new Instances(BADGES[name](), ink, count);
    this.hulls = new Instances(hull(), new MeshLambertMaterial(paint), count);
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
    this.leastPixels = Math.max(3.5, Math.min(13, 80 / Math.sqrt(count)));
    this.add(this.hulls, this.flames, ...Object.values(this.badges));
  }

  /** A ship's radius as it is drawn, where a pixel spans so many metres. */
  size(ship: number, metresPerPixel: number): number {
    return Math.max(this.info.ships[ship].radius, this.leastPixels * metresPerPixel);
  }

  /** `pixel` is the angle that one spans. */
  show(pose: Float32Array, looks: Looks, camera: Camera, pixel: number): void {
    for (const part of this.children as Instances[]) part.begin();
    looks.standings.forEach((standing, ship) => {
      const at = shipAt(ship);
      position.fromArray(pose, at);
      turn.set(pose[at + FIELD.qx], pose[at + FIELD.qy], pose[at + FIELD.qz], pose[at + FIELD.qw]);
      const size = this.size(ship, pixel * position.distanceTo(camera.position));
      this.hulls.put(position, turn.normalize(), size, COLOUR[standing]);

      if (pose[at + FIELD.flying]) {
        this.burn(size, -0.62, 0.22, push.set(2.2 * pose[at + FIELD.main], 0, 0));
        push.set(0, pose[at + FIELD.yaw], pose[at + FIELD.pitch]).multiplyScalar(0.6);
        this.burn(size, 0.8, 0.07, push);
      }

      const badge = (name: keyof typeof BADGES, colour: keyof typeof COLOUR): void =>
        this.badges[name].put(position, camera.quaternion, 1.3 * size, COLOUR[colour]);
      if (standing !== 'clear') badge(standing, standing);
      if (standing !== 'convicted' && looks.disputed?.has(ship)) badge('disputed', 'plain');
      if (looks.guilty?.has(ship)) badge('truth', 'truth');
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

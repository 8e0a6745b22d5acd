import {
  Color,
  Euler,
  Group,
  IcosahedronGeometry,
  MathUtils,
  MeshLambertMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from 'three';
import type { MatchInfo } from '../../api.js';
import { shipAt } from '../frames.js';
import { scatter } from './arena.js';
import { Instances } from './instances.js';
import { glow } from './materials.js';

const WELL = new Color('#7d5a2c');
const CORONA = new Color('#d98a3a');
const ROCK = new Color('#666578');
const UNTURNED = new Quaternion();
const position = new Vector3();

/** Wells and asteroids. */
export class Bodies extends Group {
  private readonly rocks: Instances;
  private readonly wells: Instances;
  private readonly coronas: Instances;
  private readonly looks: { turn: Quaternion; colour: Color }[];

  constructor(private readonly info: MatchInfo) {
    super();
    const wells = info.bodies.filter(({ kind }) => kind === 'well').length;
    const rocks = info.bodies.length - wells;
    const sphere = new SphereGeometry(1, 48, 32);
    this.rocks = new Instances(rock(rocks), new MeshLambertMaterial({ flatShading: true }), rocks);
    this.wells = new Instances(sphere, new MeshLambertMaterial({ emissive: '#d9822b' }), wells);
    this.coronas = new Instances(sphere, glow(), wells);
    this.looks = info.bodies.map((_, i) => ({
      turn: new Quaternion().setFromEuler(new Euler(7 * scatter(i, 4), 7 * scatter(i, 5), 0)),
      colour: ROCK.clone().multiplyScalar(0.35 + 0.5 * scatter(i, 6)),
    }));
    this.add(this.rocks, this.wells, this.coronas);
  }

  /** `range` is from the `eye` to what it looks at. */
  show(pose: Float32Array, eye: Vector3, range: number): void {
    for (const part of [this.rocks, this.wells, this.coronas]) part.begin();
    const first = shipAt(this.info.ships.length);
    this.info.bodies.forEach(({ kind, radius }, i) => {
      position.fromArray(pose, first + 3 * i);
      if (kind === 'asteroid') {
        // A rock between the camera and its subject shrinks away.
        const share = MathUtils.smoothstep((position.distanceTo(eye) + radius) / range, 0.6, 0.95);
        if (share > 0)
          this.rocks.put(position, this.looks[i].turn, share * radius, this.looks[i].colour);
      } else {
        this.wells.put(position, UNTURNED, radius, WELL);
        this.coronas.put(position, UNTURNED, 1.7 * radius, CORONA);
      }
    });
  }
}

/** Dented only a little, since it collides as a sphere. */
function rock(count: number): IcosahedronGeometry {
  const geometry = new IcosahedronGeometry(1, count > 2000 ? 0 : 1);
  const corners = geometry.getAttribute('position');
  for (let i = 0; i < corners.count; i++) {
    const { x, y, z } = position.fromBufferAttribute(corners, i);
    position.multiplyScalar(0.86 + 0.22 * scatter(Math.round(10 * x + 70 * y + 490 * z), 7));
    corners.setXYZ(i, position.x, position.y, position.z);
  }
  return geometry;
}

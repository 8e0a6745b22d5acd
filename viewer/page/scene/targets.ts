import { Color, Group, Quaternion, SphereGeometry, Vector3 } from 'three';
import type { MatchInfo } from '../../api.js';
import { presenceAt } from '../../stays.js';
import { FIELD, shipAt } from '../frames.js';
import { Instances } from './instances.js';
import { bubble } from './materials.js';
import { COLOUR } from './palette.js';
import { Strokes } from './strokes.js';

const DIM = COLOUR.target.clone().multiplyScalar(0.3);
const LEG = new Color('#17584d');
const UNTURNED = new Quaternion();
const [here, before] = [new Vector3(), new Vector3()];

/** One whole course: the shared one, or the followed ship's. Else each ship's next target. */
export class Targets extends Group {
  private readonly bubbles: Instances;
  private readonly legs: Strokes;

  constructor(private readonly info: MatchInfo) {
    super();
    const longest = Math.max(0, ...info.courses.map((course) => course.length));
    const detail = info.courses.length > 100 ? 10 : info.courses.length > 1 ? 32 : 64;
    const sphere = new SphereGeometry(1, detail, detail / 2);
    this.bubbles = new Instances(sphere, bubble(), longest + info.ships.length);
    this.legs = new Strokes(longest, { linewidth: 1 });
    this.add(this.bubbles, this.legs);
  }

  show(pose: Float32Array, followed: number | null): void {
    const { courses, ships, target_radius } = this.info;
    const courseOf = (ship: number) => courses[ships[ship].course ?? -1] ?? [];
    const nextOf = (ship: number) => pose[shipAt(ship) + FIELD.targets] % courseOf(ship).length;
    const present = [...ships.keys()].filter((ship) => presenceAt(ships[ship], pose[0]) === 'here');
    this.bubbles.begin();
    this.legs.begin();

    if (followed === null && courses.length > 1) {
      present.forEach((ship) => {
        const target = courseOf(ship)[nextOf(ship)];
        if (target) this.bubbles.put(here.fromArray(target), UNTURNED, target_radius, DIM);
      });
      return;
    }
    const wanted = new Set(followed === null ? present.map(nextOf) : [nextOf(followed)]);
    courseOf(followed ?? 0).forEach((target, i) => {
      here.fromArray(target);
      this.bubbles.put(here, UNTURNED, target_radius, wanted.has(i) ? COLOUR.target : DIM);
      if (i > 0) this.legs.put(before, here, LEG);
      before.copy(here);
    });
  }
}

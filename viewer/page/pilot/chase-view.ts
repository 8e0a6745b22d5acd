import { Vector3 } from 'three';
import type { MatchInfo, Standing } from '../../api.js';
import { FIELD, shipAt } from '../frames.js';
import { MatchScene } from '../scene/scene.js';
import { TRAIL_S } from '../scene/trails.js';
import { element } from './hud.js';
import { onRim } from './rim.js';

/** How far the view lags the newest frame, so that it can blend even if a frame is a little late. */
const BEHIND_TICKS = 1.5;
const CATCH_UP_S = 0.25;
/** In degrees, from top to bottom. A pilot needs to see more to the sides than a spectator. */
const FIELD_OF_VIEW = { upright: 85, wide: 60 };
const [target, ship] = [new Vector3(), new Vector3()];

/** The match from behind one ship, as near to now as can be drawn smoothly. */
export class ChaseView {
  private readonly scene: MatchScene;
  private tick = 0;
  private drawnMs = 0;

  /** Throws where there is no WebGL. */
  constructor(private readonly info: MatchInfo) {
    this.scene = new MatchScene(element('canvas'), info, { interactive: false });
  }

  add(frame: Float32Array): void {
    this.scene.frames.add(frame);
    this.scene.frames.keep(frame[0] - (TRAIL_S + 1) * this.info.tick_rate, Infinity);
  }

  draw(
    nowMs: number,
    peer: number,
    heading: number | undefined,
    styles: { standings: Standing[] },
  ): void {
    const { scene } = this;
    const { newestTick } = scene.frames;
    if (newestTick === undefined) return;
    const elapsedS = (nowMs - this.drawnMs) / 1000;
    this.drawnMs = nowMs;
    this.tick += elapsedS * this.info.tick_rate;
    this.tick += (newestTick - BEHIND_TICKS - this.tick) * Math.min(1, elapsedS / CATCH_UP_S);
    this.tick = Math.min(this.tick, newestTick);
    if (scene.followed !== peer) scene.follow(peer);
    scene.bearing = heading;
    scene.rig.camera.fov = FIELD_OF_VIEW[innerWidth < innerHeight ? 'upright' : 'wide'];
    if (!scene.draw(this.tick, styles)) return;
    this.pointAtTarget(peer);
    const own = scene.locate(peer);
    element('#you').hidden = !own;
    if (own) element('#you').style.translate = `${own.x}px ${own.y - 1.6 * own.radius}px`;
  }

  private pointAtTarget(peer: number): void {
    const { scene, info } = this;
    const course = info.courses[info.ships[peer].course!];
    target.fromArray(course[scene.pose[shipAt(peer) + FIELD.targets] % course.length]);
    const metres = target.distanceTo(ship.fromArray(scene.pose, shipAt(peer)));
    const seen = scene.locate(target);
    const { x, y } = target.applyMatrix4(scene.rig.camera.matrixWorldInverse);
    const angle = Math.atan2(-y, x);
    const screen = { width: innerWidth, height: innerHeight };
    const spot = seen ?? onRim(angle, screen, element('#cheat').getBoundingClientRect());
    const pointer = element('#pointer');
    pointer.hidden = false;
    pointer.classList.toggle('seen', seen !== undefined);
    pointer.style.translate = `${spot.x}px ${spot.y}px`;
    element('#pointer i').style.rotate = `${angle}rad`;
    element('#pointer span').textContent = `${Math.round(metres)} m`;
  }
}

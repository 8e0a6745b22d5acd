import {
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  Quaternion,
  Scene,
  Sphere,
  Vector3,
  WebGLRenderer,
  type Object3D,
} from 'three';
import type { MatchInfo } from '../../api.js';
import { FIELD, Frames, shipAt } from '../frames.js';
import { floor, sky, walls } from './arena.js';
import { Bodies } from './bodies.js';
import { level } from './level.js';
import { SegmentPaths, type Segment } from './segment-paths.js';
import { CameraRig } from './camera-rig.js';
import { Ships, type ShipStyles } from './ships.js';
import { Targets } from './targets.js';
import { Trails } from './trails.js';

/** In CSS pixels, from the canvas's top left corner. */
export interface ScreenPoint {
  x: number;
  y: number;
  radius: number;
}

/** The share of the flying ships that the orbit camera keeps in view. */
const SHARE_IN_VIEW = 0.85;
/**
 * The camera's angle off a ship's tail. From straight behind, ships in a line would hide each
 * other.
 */
const FOLLOW_ANGLE = 0.5;
const FINGER_PX = 20;
const point = new Vector3();

/**
 * A match in three dimensions, in a number of draw calls that does not depend on its size. Add to
 * `frames`, and call `draw` on each animation frame. The canvas's size is the style sheet's to set.
 */
export class MatchScene {
  readonly frames: Frames;
  readonly rig: CameraRig;
  /** The frame that was last drawn. */
  readonly pose: Float32Array;
  /** Which way the follow camera faces, in radians from +x towards +y. Unset: about the way of flight. */
  bearing?: number;
  segmentPaths?: SegmentPaths;

  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly sky = sky();
  private readonly lamp = new DirectionalLight('#fff4e6', 2.8);
  private readonly ships: Ships;
  private readonly trails: Trails;
  private readonly targets: Targets;
  private readonly bodies: Bodies;
  private readonly subject = new Sphere();
  private arena?: Object3D;
  private followedShip: number | null = null;
  private course?: number;
  private size = { width: 0, height: 0 };
  private lastMs = 0;
  private drawn?: { tick: number; styles: ShipStyles; eye: Vector3; turn: Quaternion };

  /** Unless it is `interactive`, the scene leaves the canvas's touches and clicks to the page. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly info: MatchInfo,
    { interactive = true } = {},
  ) {
    // three.js reuses this context. Its own error for a missing one is unclear, so check first.
    if (!canvas.getContext('webgl2', { antialias: true }))
      throw new Error('The viewer needs WebGL 2, which this browser lacks or has switched off.');
    this.renderer = new WebGLRenderer({ canvas });
    this.frames = new Frames(info);
    this.pose = new Float32Array(this.frames.frameFloats);
    this.rig = new CameraRig(interactive ? canvas : null);
    this.ships = new Ships(info);
    this.trails = new Trails(info);
    this.targets = new Targets(info);
    this.bodies = new Bodies(info);

    const skylight = new HemisphereLight('#ffffff', '#b4bedc', 2.3);
    skylight.position.set(0, 0, 1);
    this.scene.add(this.sky, skylight, this.lamp);
    this.scene.add(this.bodies, this.targets, this.trails, this.ships);
    canvas.addEventListener('webglcontextrestored', () => this.invalidate());
  }

  get followed(): number | null {
    return this.followedShip;
  }

  /** Flies behind a ship, or with null orbits them all. */
  follow(ship: number | null): void {
    this.followedShip = ship;
    this.course = undefined;
    this.rig.cut();
    this.invalidate();
  }

  /** Shows a segment's two paths and looks at them, or with null puts them away. */
  examine(segment: Segment | null): void {
    this.segmentPaths?.release();
    this.segmentPaths = segment?.claimed.length ? new SegmentPaths(segment) : undefined;
    if (this.segmentPaths) this.scene.add(this.segmentPaths);
    this.follow(null);
  }

  /** Makes the next `draw` redraw, even if its tick and its styles are unchanged. */
  invalidate(): void {
    this.drawn = undefined;
  }

  /** Draws a moment, which may lie between ticks. False if there was nothing new to draw. */
  draw(tick: number, styles: ShipStyles): boolean {
    const { pose, rig } = this;
    const { camera } = rig;
    if (!this.fit() || !this.frames.blend(tick, pose)) return false;
    const nowMs = performance.now();
    rig.track(this.subject, this.aim(), (nowMs - this.lastMs) / 1000);
    this.lastMs = nowMs;

    const still =
      this.drawn?.tick === pose[0] &&
      this.drawn.styles === styles &&
      this.drawn.eye.distanceTo(camera.position) < 0.2 * this.pixel * rig.range &&
      this.drawn.turn.angleTo(camera.quaternion) < 0.2 * this.pixel;
    if (still) return false;
    this.drawn = {
      tick: pose[0],
      styles,
      eye: camera.position.clone(),
      turn: camera.quaternion.clone(),
    };

    if (!this.arena) {
      const { bounds, level: shapes = [] } = this.info;
      if (shapes.length > 0) this.arena = level(shapes);
      else this.arena = bounds ? walls(bounds) : floor(this.subject);
      this.scene.add(this.arena);
    }
    this.sky.position.copy(camera.position);
    this.sky.scale.setScalar(camera.far / 2);
    this.lamp.position.set(-0.6, 0.8, 0.6).applyQuaternion(camera.quaternion);
    this.bodies.show(pose, camera.position, rig.range);
    const ship = this.followed ?? this.segmentPaths?.segment.mover ?? null;
    this.targets.show(pose, ship);
    this.trails.show(pose, this.frames, styles.standings, this.segmentPaths ? 0.18 : 0.75);
    this.ships.show(
      pose,
      styles,
      { ship, alone: !!this.segmentPaths, range: rig.range },
      camera,
      this.pixel,
    );
    this.renderer.render(this.scene, camera);
    return true;
  }

  /** Where a ship, or a place, was last drawn. Undefined if it is out of view. */
  locate(what: number | Vector3): ScreenPoint | undefined {
    const { camera } = this.rig;
    if (typeof what === 'number' && this.ships.pixels[what] < 1) return undefined;
    if (typeof what === 'number') point.fromArray(this.pose, shipAt(what));
    else point.copy(what);
    const { x, y, z } = point.project(camera);
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
    return {
      x: ((1 + x) / 2) * this.size.width,
      y: ((1 - y) / 2) * this.size.height,
      radius: typeof what === 'number' ? this.ships.pixels[what] : 0,
    };
  }

  /** The groups of ships that are drawn in one place, as those that fly one recorded track are. */
  overlapping(): number[][] {
    const places = new Map<string, number[]>();
    this.info.ships.forEach((_, ship) => {
      if (this.ships.pixels[ship] < 1) return;
      const place = point.fromArray(this.pose, shipAt(ship)).toArray().join();
      places.set(place, [...(places.get(place) ?? []), ship]);
    });
    return [...places.values()].filter((ships) => ships.length > 1);
  }

  /** The ship nearest to a click, if one is within a finger's width. Those that overlap take turns. */
  pick(x: number, y: number): number | undefined {
    const near = this.info.ships
      .map((_, ship) => {
        const spot = this.locate(ship);
        return { ship, gap: spot ? Math.hypot(spot.x - x, spot.y - y) - spot.radius : Infinity };
      })
      .filter(({ gap }) => gap < FINGER_PX);
    const under = near.filter(({ gap }) => gap <= 0);
    const next = under.findIndex(({ ship }) => ship === this.followed) + 1;
    if (next > 0) return under[next % under.length].ship;
    return near.sort((a, b) => a.gap - b.gap).at(0)?.ship;
  }

  /** The angle that one pixel spans. */
  private get pixel(): number {
    return (2 * Math.tan(MathUtils.degToRad(this.rig.camera.fov / 2))) / this.size.height;
  }

  private fit(): boolean {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return false;
    if (width !== this.size.width || height !== this.size.height) {
      this.size = { width, height };
      this.renderer.setDrawingBufferSize(width, height, Math.min(2, devicePixelRatio));
      this.rig.camera.aspect = width / height;
      this.invalidate();
    }
    return true;
  }

  /** Sets the camera's subject, and returns the way that it should face. */
  private aim(): number | undefined {
    const { subject, followed, segmentPaths, info } = this;
    if (followed !== null) {
      subject.center.fromArray(this.pose, shipAt(followed));
      subject.radius = 10 * info.ships[followed].radius;
      return this.bearing ?? this.wayOfFlight(followed);
    }
    if (segmentPaths) {
      subject.copy(segmentPaths.bounds);
      subject.radius = Math.max(1.4 * subject.radius, 0.5);
      return segmentPaths.bearing;
    }
    const all = info.ships.map((_, ship) => shipAt(ship));
    const flying = all.filter((at) => this.pose[at + FIELD.flying]);
    const places = (flying.length ? flying : all).map((at) =>
      new Vector3().fromArray(this.pose, at),
    );
    subject.center.set(0, 0, 0);
    for (const place of places) subject.center.addScaledVector(place, 1 / places.length);
    const spread = Float32Array.from(places, (place) => place.distanceTo(subject.center)).sort();
    const { radius } = info.ships[0];
    subject.radius = Math.max(
      spread[Math.floor(SHARE_IN_VIEW * spread.length)] + 6 * radius,
      12 * radius,
    );
    return undefined;
  }

  private wayOfFlight(ship: number): number | undefined {
    const past = this.frames.atOrBefore(this.pose[0] - this.info.tick_rate);
    if (past) {
      const { x, y } = point.fromArray(past, shipAt(ship)).sub(this.subject.center).negate();
      if (Math.hypot(x, y) > this.info.ships[ship].radius)
        this.course = Math.atan2(y, x) + FOLLOW_ANGLE;
    }
    return this.course;
  }
}

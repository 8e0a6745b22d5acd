import { MathUtils, PerspectiveCamera, Vector3, type Sphere } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const FIELD_OF_VIEW = 45;
const GLIDE_S = 0.25;
const UP = new Vector3(0, 0, 1);
const [offset, move] = [new Vector3(), new Vector3()];

/** A camera that keeps a moving sphere in view, and that a person may turn and zoom meanwhile. */
export class CameraRig {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly controls: OrbitControls;
  private readonly glides = !matchMedia('(prefers-reduced-motion: reduce)').matches;
  /** The last subject's centre, and how far behind it the camera's aim still is. */
  private readonly centre = new Vector3();
  private readonly lag = new Vector3();
  private distance = 0;
  private zoom = 1;
  private turnedByHand = false;
  private cutting = false;

  constructor(canvas: HTMLCanvasElement | null) {
    this.camera.up.copy(UP);
    this.camera.position.set(0.55, -0.75, 0.36);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.enablePan = false;
    this.controls.addEventListener('start', () => (this.turnedByHand = true));
  }

  get range(): number {
    return this.camera.position.distanceTo(this.controls.target);
  }

  /**
   * Call this when the subject changes: the camera glides to it, and drops the user's turn and
   * zoom.
   */
  cut(): void {
    this.distance &&= this.range;
    this.zoom = 1;
    this.turnedByHand = false;
    this.cutting = true;
  }

  /** Angles are in radians. */
  nudge(left: number, up: number, zoom: number): void {
    this.turnedByHand = true;
    this.controls.rotateLeft(left);
    this.controls.rotateUp(up);
    this.controls.dollyIn(zoom);
  }

  /** `bearing` is the way to face, unless the person has chosen one. */
  track(subject: Sphere, bearing: number | undefined, elapsedS: number): void {
    const { camera, controls } = this;
    const first = this.distance === 0;
    const share = first || !this.glides ? 1 : 1 - Math.exp(-elapsedS / GLIDE_S);
    const narrowest = Math.tan(MathUtils.degToRad(camera.fov / 2)) * Math.min(1, camera.aspect);

    if (!first) {
      const zoomed = MathUtils.clamp((this.zoom * this.range) / this.distance, 0.002, 100);
      this.distance *= zoomed / this.zoom;
      this.zoom = zoomed;
    }
    const wanted = (this.zoom * subject.radius) / narrowest;
    this.distance = first ? wanted : this.distance * (wanted / this.distance) ** share;

    // The camera glides after a sudden move, but matches steady flight, or a fast ship would leave
    // the picture.
    move.subVectors(this.centre, subject.center);
    if (this.cutting || move.length() > 0.25 * subject.radius) this.lag.add(move);
    this.lag.multiplyScalar(1 - share);
    this.centre.copy(subject.center);
    this.cutting = false;

    offset.subVectors(camera.position, controls.target).setLength(this.distance);
    if (bearing !== undefined && !this.turnedByHand) {
      const off = bearing - Math.atan2(-offset.y, -offset.x);
      offset.applyAxisAngle(UP, share * Math.atan2(Math.sin(off), Math.cos(off)));
    }
    controls.target.addVectors(this.centre, this.lag);
    camera.position.addVectors(controls.target, offset);
    camera.lookAt(controls.target);
    camera.near = this.distance / 50;
    camera.far = 1e5 + 10 * this.distance;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }
}

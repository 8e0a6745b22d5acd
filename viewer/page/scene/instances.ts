import {
  DynamicDrawUsage,
  InstancedMesh,
  Matrix4,
  Vector3,
  type BufferGeometry,
  type Color,
  type Material,
  type Quaternion,
} from 'three';
import { COLOUR } from './palette.js';

const matrix = new Matrix4();
const scale = new Vector3();

/** Any number of one shape in one draw call, listed afresh for each picture. */
export class Instances extends InstancedMesh {
  constructor(geometry: BufferGeometry, material: Material, capacity: number) {
    super(geometry, material, Math.max(1, capacity));
    this.instanceMatrix.setUsage(DynamicDrawUsage);
    this.setColorAt(0, COLOUR.plain);
    this.frustumCulled = false;
    this.count = 0;
  }

  begin(): void {
    this.count = 0;
    this.instanceMatrix.needsUpdate = true;
    this.instanceColor!.needsUpdate = true;
  }

  /** `length` is the scale along the shape's own x. */
  put(position: Vector3, turn: Quaternion, size: number, colour: Color, length = size): void {
    this.setMatrixAt(this.count, matrix.compose(position, turn, scale.set(length, size, size)));
    this.setColorAt(this.count++, colour);
  }
}

import type { Color, InterleavedBufferAttribute, Vector3 } from 'three';
import { LineMaterial, type LineMaterialParameters } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';

/** Any number of wide lines in one draw call, listed afresh for each picture. */
export class Strokes extends LineSegments2 {
  private readonly ends: Float32Array;
  private readonly colours: Float32Array;

  constructor(capacity: number, style: LineMaterialParameters) {
    super(
      new LineSegmentsGeometry(),
      new LineMaterial({ vertexColors: true, transparent: true, depthWrite: false, ...style }),
    );
    this.ends = new Float32Array(6 * Math.max(1, capacity));
    this.colours = new Float32Array(this.ends.length);
    this.geometry.setPositions(this.ends).setColors(this.colours);
    this.frustumCulled = false;
    this.begin();
  }

  begin(): void {
    this.geometry.instanceCount = 0;
    for (const name of ['instanceStart', 'instanceColorStart']) {
      (this.geometry.getAttribute(name) as InterleavedBufferAttribute).needsUpdate = true;
    }
  }

  put(from: Vector3, to: Vector3, fromColour: Color, toColour = fromColour): void {
    const at = 6 * this.geometry.instanceCount;
    if (at >= this.ends.length || from.equals(to)) return;
    from.toArray(this.ends, at);
    to.toArray(this.ends, at + 3);
    fromColour.toArray(this.colours, at);
    toColour.toArray(this.colours, at + 3);
    this.geometry.instanceCount++;
  }
}

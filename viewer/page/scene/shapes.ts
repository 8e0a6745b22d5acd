import {
  BufferGeometry,
  ConeGeometry,
  Float32BufferAttribute,
  PlaneGeometry,
  RingGeometry,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Point } from '../../api.js';

/** A dart of about unit radius, with its nose along +x and its fin along +z. */
export function hull(): BufferGeometry {
  const nose: Point = [1.15, 0, 0];
  const [spine, keel, stern]: Point[] = [
    [-0.3, 0, 0.3],
    [-0.4, 0, -0.2],
    [-0.65, 0, 0],
  ];
  const faces: [shade: number, ...corners: Point[]][] = [
    [0.9, spine, stern, [-0.85, 0, 0.62]],
    ...[1, -1].flatMap((side): typeof faces => {
      const [root, tip]: Point[] = [
        [-0.55, 0.3 * side, 0],
        [-0.85, 0.85 * side, -0.12],
      ];
      return [
        [1, nose, root, spine],
        [0.6, nose, root, keel],
        [0.35, spine, root, stern],
        [0.35, keel, root, stern],
        [0.7, [0.45, 0.12 * side, 0], tip, root],
      ];
    }),
  ];
  const corners = faces.flatMap(([, ...points]) => points.flat());
  const shades = faces.flatMap(([shade]) => Array<number>(9).fill(shade));
  return new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(corners, 3))
    .setAttribute('color', new Float32BufferAttribute(shades, 3));
}

/** A flame from the origin to x = −1, yellow at its root and fading to its tip. */
export function flame(): BufferGeometry {
  const cone = new ConeGeometry(1, 1, 8, 1, true).translate(0, 0.5, 0).rotateZ(Math.PI / 2);
  const corners = cone.getAttribute('position');
  const shades = Array.from({ length: corners.count }, (_, i) =>
    corners.getX(i) > -0.5 ? [1, 0.78, 0.3, 1] : [1, 0.2, 0.02, 0.3],
  );
  return cone.setAttribute('color', new Float32BufferAttribute(shades.flat(), 4));
}

/** The signs that stand over a ship, so that no meaning rests on colour alone. */
export const BADGES = {
  suspected: (): BufferGeometry =>
    new RingGeometry(0.65, 1.25, 3, 1, Math.PI / 2).translate(0, -0.2, 0),
  convicted: (): BufferGeometry =>
    mergeGeometries(
      [1, -1].map((way) => new PlaneGeometry(2.2, 0.42).rotateZ((way * Math.PI) / 4)),
    ),
  disputed: (): BufferGeometry => new RingGeometry(0.68, 0.95, 20),
  truth: (): BufferGeometry => new RingGeometry(0.68, 1.05, 4),
};

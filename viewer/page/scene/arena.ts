import {
  BackSide,
  BoxGeometry,
  BufferGeometry,
  Color,
  EdgesGeometry,
  Float32BufferAttribute,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  Points,
  PointsMaterial,
  SphereGeometry,
  Vector3,
  type Sphere,
} from 'three';
import type { Point } from '../../api.js';
import { grid } from './materials.js';

const STARS = 1400;
const BEHIND_ALL = { depthTest: false, depthWrite: false, vertexColors: true };

/** A pseudo-random number in [0, 1), the same on every visit. */
export function scatter(index: number, salt: number): number {
  const wave = Math.sin(index * 127.1 + salt * 311.7) * 43758.5453;
  return wave - Math.floor(wave);
}

/** A unit sphere of stars, to be carried about with the camera. */
export function sky(): Group {
  const dome = new SphereGeometry(1, 24, 24).rotateX(Math.PI / 2);
  const [night, haze] = [new Color('#04060e'), new Color('#101d3d')];
  const corners = dome.getAttribute('position');
  const shades = Array.from({ length: corners.count }, (_, i) =>
    night.clone().lerp(haze, Math.exp(-7 * (corners.getZ(i) + 0.1) ** 2)),
  );
  dome.setAttribute('color', colours(shades));

  const places = Array.from({ length: STARS }, (_, i) =>
    new Vector3().setFromSphericalCoords(1, Math.acos(2 * scatter(i, 1) - 1), 7 * scatter(i, 2)),
  );
  const lights = places.map((_, i) =>
    new Color('#c4d6ff').multiplyScalar(0.06 + 0.6 * scatter(i, 3) ** 5),
  );
  const stars = new BufferGeometry().setFromPoints(places).setAttribute('color', colours(lights));

  const parts = [
    new Mesh(dome, new MeshBasicMaterial({ ...BEHIND_ALL, side: BackSide, dithering: true })),
    new Points(stars, new PointsMaterial({ ...BEHIND_ALL, size: 1.6, sizeAttenuation: false })),
  ];
  parts.forEach((part, i) => (part.renderOrder = i - parts.length));
  return new Group().add(...parts);
}

export function walls(bounds: Point): Group {
  const box = new BoxGeometry(...bounds);
  const cell = 10 ** Math.round(Math.log10(Math.max(...bounds) / 20));
  return new Group().add(
    new Mesh(box, grid(cell)),
    new LineSegments(
      new EdgesGeometry(box),
      new LineBasicMaterial({ color: '#5c8ff2', transparent: true, opacity: 0.35 }),
    ),
  );
}

/** Where there are no walls, something fixed under the start against which to see movement. */
export function floor({ center, radius }: Sphere): Mesh {
  const cell = 10 ** Math.round(Math.log10(radius / 3));
  const slab = new Mesh(new BoxGeometry(400 * cell, 400 * cell, cell / 100), grid(cell));
  slab.position.copy(center).setZ(center.z - radius);
  return slab;
}

function colours(list: Color[]): Float32BufferAttribute {
  return new Float32BufferAttribute(
    list.flatMap(({ r, g, b }) => [r, g, b]),
    3,
  );
}

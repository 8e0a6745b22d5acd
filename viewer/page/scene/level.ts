import {
  BoxGeometry,
  EdgesGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  SphereGeometry,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Shape } from '../../api.js';

/** A game's own boxes and spheres, in three draw calls. Boxes are see-through, so that no wall hides a player. */
export function level(shapes: readonly Shape[]): Group {
  const boxes = shapes.flatMap((shape) =>
    'size' in shape ? new BoxGeometry(...shape.size).translate(...shape.position) : [],
  );
  const spheres = shapes.flatMap((shape) =>
    'radius' in shape ? new SphereGeometry(shape.radius, 20, 14).translate(...shape.position) : [],
  );
  const group = new Group();
  if (spheres.length > 0)
    group.add(new Mesh(mergeGeometries(spheres), new MeshLambertMaterial({ color: '#b08a3c' })));
  if (boxes.length === 0) return group;
  const glass = { color: '#3d5488', transparent: true, opacity: 0.3, depthWrite: false };
  const edges = mergeGeometries(boxes.map((box) => new EdgesGeometry(box)));
  return group.add(
    new Mesh(mergeGeometries(boxes), new MeshLambertMaterial(glass)),
    new LineSegments(edges, new LineBasicMaterial({ color: '#4a6db3' })),
  );
}

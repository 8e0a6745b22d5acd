import { BODY_FIELDS } from '../../../games/race/physics/body.js';
import { columnsOf } from '../columns.js';
import type { Space, Stages } from '../world.js';
import { JsDetector } from './detect.js';
import { JsResolver } from './resolve.js';

export function openJsStages(space: Space, mostPairs: number): Stages {
  const detector = new JsDetector(space, mostPairs);
  const resolver = new JsResolver(space);
  return {
    bodies: columnsOf(BODY_FIELDS, () => new Int32Array(space.bodies)),
    detect: (bodies) => detector.detect(bodies),
    detectAllPairs: (bodies) => detector.detectAllPairs(bodies),
    resolve: (bodies, pairs) => resolver.resolve(bodies, pairs),
  };
}

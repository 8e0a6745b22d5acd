// One instance is one world, with a memory of its own.
export { detect, detectAllPairs } from './detect';
export { allocate, bodies, columnBytes, pairs, pushes, space } from './memory';
export { resolve } from './resolve';

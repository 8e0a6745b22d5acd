import { z } from 'zod';
import type { Engine } from '../../games/module/engine.js';
import { parseUserValue } from '../../games/user-value.js';
import type { Shape } from '../api.js';

const MOST_SHAPES = 10_000;
const ADVICE = `this takes up to ${MOST_SHAPES} of { position, size } or { position, radius }`;
const point = z.tuple([z.number(), z.number(), z.number()]);

export const level = z
  .array(
    z.union(
      [
        z.object({ position: point, size: point }),
        z.object({ position: point, radius: z.number() }),
      ],
      ADVICE,
    ),
    ADVICE,
  )
  .max(MOST_SHAPES, ADVICE);

/** Throws an InputError. */
export function levelOf(engine: Engine): Shape[] {
  const { module, options, game } = engine;
  const shapes = engine.attempt('making its level', () => module.level?.({ options }) ?? []);
  return parseUserValue(z.object({ level }), { level: shapes }, game.source).level;
}

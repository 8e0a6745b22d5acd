// `referees.backend`: one name, or a list. `physics.backend`: one name, or one for each stage of a tick.
import { z } from 'zod';
import { BACKEND_NAMES, type BackendChoice } from '../../backends/backend.js';
import type { WorldChoice } from '../../backends/world/open.js';
import { formOf } from '../../io/form.js';
import { choice, keys, taking } from '../../io/values.js';

const MOST_LISTED = 64;

const name = choice('backend', ['auto', ...BACKEND_NAMES]);
const stage = choice('backend', BACKEND_NAMES).default('simd');
const names = z
  .array(name, 'this takes a backend, or a list of them, as [gpu, simd]')
  .min(1, 'this list needs a backend')
  .max(MOST_LISTED, `this list takes at most ${MOST_LISTED} entries`);

function nameOr<Several>(several: z.ZodType<Several>): z.ZodType<BackendChoice | Several> {
  return taking(formOf(name), formOf(several)).transform((value, context) => {
    const parsed = (typeof value === 'object' && value !== null ? several : name).safeParse(value);
    if (parsed.success) return parsed.data;
    for (const issue of parsed.error.issues) context.addIssue({ ...issue });
    return z.NEVER;
  });
}

export const worldBackend: z.ZodType<WorldChoice> = nameOr(keys({ detect: stage, resolve: stage }));
export const refereeBackends = nameOr(names);

export function backendsIn(scenario: {
  referees: { backend: z.output<typeof refereeBackends> };
}): BackendChoice[] {
  return [scenario.referees.backend].flat();
}

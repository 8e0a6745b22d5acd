// `physics.backend`: one name, or one for each stage of a tick.
import { z } from 'zod';
import { BACKEND_NAMES } from '../../backends/backend.js';
import type { WorldChoice } from '../../backends/world/open.js';
import { formOf } from '../../io/form.js';
import { choice, keys, taking } from '../../io/values.js';

const name = choice('backend', ['auto', ...BACKEND_NAMES]);
const stage = choice('backend', BACKEND_NAMES).default('simd');
const stages = keys({ detect: stage, resolve: stage });

export const worldBackend = taking(formOf(name), formOf(stages)).transform(
  (value, context): WorldChoice => {
    const parsed = (typeof value === 'object' && value !== null ? stages : name).safeParse(value);
    if (parsed.success) return parsed.data;
    for (const issue of parsed.error.issues) context.addIssue({ ...issue });
    return z.NEVER;
  },
);

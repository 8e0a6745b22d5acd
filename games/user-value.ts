import type { z } from 'zod';
import { InputError } from '../io/input-error.js';

/** A value that came from the user's code at `source`. Throws an InputError. */
export function parseUserValue<T>(shape: z.ZodType<T>, value: unknown, source: string): T {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  // A mistyped key often explains the other complaints.
  const { path, message } = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new InputError({ source }, path.length > 0 ? `${path.join('.')}: ${message}` : message);
}

// Errors are sent as plain data, since their classes do not survive between processes or threads.
import { CapabilityError } from '../../backends/backend.js';
import { InputError } from '../../io/input-error.js';
import { ProtocolError } from '../../protocol/limits.js';
import type { ShardMessage } from './messages.js';

type Failure = Extract<ShardMessage, { type: 'failure' }>;

export function failureOf(error: unknown): Failure {
  const type = 'failure';
  if (error instanceof InputError) return { type, problem: error.problem, place: error.place };
  if (error instanceof CapabilityError)
    return { type, problem: error.message, place: { source: 'referees.backend' } };
  if (error instanceof ProtocolError)
    return { type, problem: error.message, place: { source: 'lobby' } };
  return { type, problem: error instanceof Error ? (error.stack ?? error.message) : String(error) };
}

/** `where` goes before the place. */
export function errorOf({ problem, place }: Failure, where = ''): Error {
  return place
    ? new InputError({ ...place, source: where + place.source }, problem)
    : new Error(where + problem);
}

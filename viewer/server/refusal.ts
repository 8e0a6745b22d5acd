import { InputError } from '../../io/input-error.js';
import type { ApiError } from '../api.js';

/** Thrown by a route, and sent as an ApiError. */
export class Refusal extends Error {
  override name = 'Refusal';

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers?: Record<string, string>,
  ) {
    super(message);
  }

  get json(): ApiError {
    return { error: { code: this.code, message: this.message } };
  }

  get response(): Response {
    return Response.json(this.json, { status: this.status, headers: this.headers });
  }
}

/** Turns any error into a reply, so that one bad request or message cannot end the match. */
export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof InputError) return new Refusal(500, 'damaged', error.message);
  console.error('This is a bug in Scrutineer. Please report it.\n', error);
  return new Refusal(500, 'bug', 'this is a bug in Scrutineer; see its terminal');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal(400, 'bad-request', 'this is not JSON');
  }
}

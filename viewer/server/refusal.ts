import { InputError } from '../../io/input-error.js';
import type { ApiError } from '../api.js';

/** Thrown by a route, and sent as an ApiError. */
export class HttpError extends Error {
  override name = 'HttpError';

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
export function refusalFor(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof InputError) return new HttpError(500, 'damaged', error.message);
  console.error('This is a bug in Scrutineer. Please report it.\n', error);
  return new HttpError(500, 'bug', 'this is a bug in Scrutineer; see its terminal');
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new HttpError(400, 'bad-request', 'this is not JSON');
  }
}

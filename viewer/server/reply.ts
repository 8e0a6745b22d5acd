import { InputError } from '../../io/input-error.js';
import type { ApiError } from '../api.js';

export interface Reply {
  status: number;
  type: string;
  body: string | Uint8Array;
  headers?: Record<string, string>;
}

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

  get reply(): Reply {
    return { ...json(this.json), status: this.status, headers: this.headers };
  }
}

/** Whatever goes wrong with one request or message, the match goes on. */
export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof InputError) return new Refusal(500, 'damaged', error.message);
  console.error('This is a bug in Scrutineer. Please report it.\n', error);
  return new Refusal(500, 'bug', 'this is a bug in Scrutineer; see its terminal');
}

export function json(value: unknown): Reply {
  return { status: 200, type: 'application/json; charset=utf-8', body: JSON.stringify(value) };
}

export function bytesOf(floats: Float32Array): Uint8Array {
  return new Uint8Array(floats.buffer, floats.byteOffset, floats.byteLength);
}

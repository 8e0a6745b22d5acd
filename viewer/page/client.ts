import { SERVER_HEADER, type ApiError, type StreamMessage } from '../api.js';

const RETRY_MS = { first: 250, longest: 4000 };

let server: string | null | undefined;

async function ask(path: string): Promise<Response> {
  const response = await fetch(`/api/${path}`);
  server ??= response.headers.get(SERVER_HEADER);
  // Another match has taken the port, and its flights must not be drawn under this one's verdicts.
  if (server !== response.headers.get(SERVER_HEADER)) {
    location.reload();
    return new Promise(() => undefined);
  }
  if (!response.ok) throw new Error(((await response.json()) as ApiError).error.message);
  return response;
}

export async function get<T>(path: string): Promise<T> {
  return (await (await ask(path)).json()) as T;
}

export async function getFrames(from: number, count: number, step: number): Promise<Float32Array> {
  const response = await ask(`frames?from=${from}&count=${count}&step=${step}`);
  return new Float32Array(await response.arrayBuffer());
}

export interface StreamListener {
  /** The query string for each connection, with its question mark. */
  query?(): string;
  /** Called on each connection. Messages sent while disconnected are lost, and must be fetched. */
  opened(socket: WebSocket): void;
  dropped(): void;
  frame(frame: Float32Array): void;
  message(message: StreamMessage): void;
}

/** Listens to a live match until it ends, and reconnects whenever the socket drops. */
export function listen(listener: StreamListener, retryMs = RETRY_MS.first): void {
  const socket = new WebSocket(
    `${location.origin.replace(/^http/, 'ws')}/api/stream${listener.query?.() ?? ''}`,
  );
  let ended = false;
  socket.binaryType = 'arraybuffer';
  socket.onopen = () => {
    retryMs = RETRY_MS.first;
    listener.opened(socket);
  };
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data !== 'string') return listener.frame(new Float32Array(data));
    const message = JSON.parse(data) as StreamMessage;
    ended ||= message.type === 'end';
    listener.message(message);
  };
  socket.onclose = () => {
    if (ended) return;
    listener.dropped();
    setTimeout(() => listen(listener, Math.min(2 * retryMs, RETRY_MS.longest)), retryMs);
  };
}

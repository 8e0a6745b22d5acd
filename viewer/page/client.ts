import { SERVER_HEADER, type ApiError, type StreamMessage } from '../api.js';

const RETRY_MS = { first: 250, longest: 4000 };
/** The server says something every second. After so long without, a socket has stalled; and then it is given up. */
const SILENCE_MS = { stalled: 3000, dead: 10_000 };
/** The window gets this event just before it loads the other match that has taken the port. */
export const OTHER_MATCH = 'other-match';

let server: string | null | undefined;

export async function ask(path: string): Promise<Response> {
  const response = await fetch(`/api/${path}`);
  server ??= response.headers.get(SERVER_HEADER);
  // Another match has taken the port, and its flights must not be drawn under this one's verdicts.
  if (server !== response.headers.get(SERVER_HEADER)) {
    dispatchEvent(new Event(OTHER_MATCH));
    location.reload();
    return new Promise(() => undefined);
  }
  if (!response.ok) throw new Error(((await response.json()) as ApiError).error.message);
  return response;
}

/** For a person. */
export function reasonOf(error: Error): string {
  const lost = error instanceof TypeError && /fetch|load|network/i.test(error.message);
  return lost ? 'The server does not answer.' : error.message;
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
  /** Told when the socket falls silent, and when it is heard again. */
  stalled(now: boolean): void;
  frame(frame: Float32Array): void;
  message(message: StreamMessage): void;
}

/** Listens to a live match until it ends, and reconnects whenever the socket drops. */
export function listen(listener: StreamListener, retryMs = RETRY_MS.first): void {
  const socket = new WebSocket(
    `${location.origin.replace(/^http/, 'ws')}/api/stream${listener.query?.() ?? ''}`,
  );
  let [ended, stalled] = [false, false];
  let timers: ReturnType<typeof setTimeout>[] = [];
  const retry = (): void => {
    timers.forEach(clearTimeout);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    if (ended) return;
    listener.dropped();
    setTimeout(() => listen(listener, Math.min(2 * retryMs, RETRY_MS.longest)), retryMs);
  };
  const heard = (): void => {
    timers.forEach(clearTimeout);
    if (stalled) listener.stalled((stalled = false));
    if (ended) return;
    const stall = (): void => listener.stalled((stalled = true));
    timers = [setTimeout(stall, SILENCE_MS.stalled), setTimeout(retry, SILENCE_MS.dead)];
  };
  // A handshake can hang too.
  timers = [setTimeout(retry, SILENCE_MS.dead)];
  socket.binaryType = 'arraybuffer';
  socket.onopen = () => {
    retryMs = RETRY_MS.first;
    heard();
    listener.opened(socket);
  };
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    const message = typeof data === 'string' ? (JSON.parse(data) as StreamMessage) : undefined;
    ended ||= message?.type === 'end';
    heard();
    if (message) listener.message(message);
    else listener.frame(new Float32Array(data as ArrayBuffer));
  };
  socket.onclose = retry;
}

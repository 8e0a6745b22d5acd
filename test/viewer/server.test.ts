// The server's own guards, over real sockets, with a MatchSource that holds next to nothing.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { setImmediate as turn } from 'node:timers/promises';
import { Hono } from 'hono';
import { expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { urlFor } from '../../viewer/server/address.js';
import { TimeShare } from '../../viewer/server/limits.js';
import { parseJson } from '../../viewer/server/refusal.js';
import { serve } from '../../viewer/server/serve.js';

const SHIPS = 1000;
const FRAME_FLOATS = 1 + 12 * SHIPS;
const CHUNKED = { 'transfer-encoding': 'chunked' };

async function served(options = {}) {
  const match = { emit: undefined, framesAsked: 0 };
  const source = {
    info: { ships: Array.from({ length: SHIPS }, (_, i) => ({ id: `id${i}` })), bodies: [] },
    newestTick: 500,
    state: (tick) => ({ tick, peers: ['first', 'second'] }),
    frames: (_, count) => (match.framesAsked++, new Float32Array(count * FRAME_FLOATS)),
    explain: () => undefined,
    subscribe: (listener) => ((match.emit = listener), () => {}),
  };
  const routes = new Hono().post('/echo', async (c) => c.json(parseJson(await c.req.text())));
  const { port, url, close } = await serve(source, { port: 0, routes, ...options });
  onTestFinished(close);
  /** Unlike `fetch`, it sends the path and the headers as they are given. */
  const ask = async (path, { body = undefined, ...rest } = {}) => {
    const sent = request({ host: '127.0.0.1', port, path, ...rest }).end(body);
    const [response] = await once(sent, 'response');
    const bytes = Buffer.concat(await response.toArray());
    const { statusCode: status, headers } = response;
    return {
      status,
      headers,
      bytes,
      json: /json/.test(headers['content-type']) && JSON.parse(bytes),
    };
  };
  const open = async (settings = {}) => {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/api/stream`, settings);
    const heard = [];
    socket.on('message', (data, binary) => heard.push(binary ? 'frame' : JSON.parse(data)));
    await once(socket, 'open');
    return Object.assign(socket, { heard });
  };
  return { match, port, url, ask, open };
}

/** What a browser says of a request that has no `Origin`. */
const fetchedAs = (site, destination) => ({
  'sec-fetch-site': site,
  'sec-fetch-dest': destination,
});

it('declines an offer of HTTP/2, and refuses a bad handshake as it does all else', async () => {
  const { ask } = await served();
  const offering = (upgrade) => ({ connection: 'Upgrade', upgrade });
  const echo = await ask('/echo', { method: 'POST', body: '[1]', headers: offering('h2c') });
  expect(echo.json).toEqual([1]);
  const { status, json, headers } = await ask('/api/stream', { headers: offering('websocket') });
  expect([status, json.error.code]).toEqual([400, 'bad-request']);
  expect(headers['scrutineer-server']).toBe(echo.headers['scrutineer-server']);
});

it('listens on loopback, and answers with a policy that keeps pages to this server', async () => {
  const { url, port, ask } = await served();
  expect(url).toBe(`http://127.0.0.1:${port}/`);
  const page = await ask('/', { headers: { host: `localhost:${port}` } });
  expect(page.headers['content-type']).toMatch(/^text\/html/);
  expect(page.headers['content-security-policy']).toContain("default-src 'self'");
  expect((await ask('/', { headers: fetchedAs('cross-site', 'document') })).status).toBe(200);
  expect((await ask('/api/state')).json.tick).toBe(500);
  expect((await ask('/api/state?tick=7')).json.tick).toBe(7);
  expect((await ask('/api/peers/id1')).json).toBe('second');
  expect((await ask('/echo', { method: 'POST', body: '[1]' })).json).toEqual([1]);
});

it.each([
  ['0.0.0.0', 'http://192.0.2.7:81/'],
  ['::', 'http://192.0.2.7:81/'],
  ['::1', 'http://[::1]:81/'],
])('names a server on %s by an address that a browser opens', (ip, url) => {
  const interfaces = () => ({
    lo: [{ family: 'IPv4', internal: true, address: '127.0.0.1' }],
    eth0: [{ family: 'IPv4', internal: false, address: '192.0.2.7' }],
  });
  expect(urlFor(ip, 81, interfaces)).toBe(url);
});

it('gives no frames past the newest', async () => {
  const { ask } = await served();
  const frames = async (query) =>
    (await ask(`/api/frames?${query}`)).bytes.length / 4 / FRAME_FLOATS;
  expect(await frames('from=490&count=99&step=5')).toBe(3);
  expect(await frames('from=501&step=5')).toBe(0);
});

it.each([
  ['/api/state', { headers: { host: 'other.example' } }, 403, 'wrong-host'],
  ['/api/state', { headers: { host: '127.0.0.1.other.example' } }, 403, 'wrong-host'],
  ['/api/state', { headers: { origin: 'http://other.example' } }, 403, 'wrong-origin'],
  ['/api/state', { headers: { origin: 'http://127.0.0.1:1' } }, 403, 'wrong-origin'],
  ['/echo', { method: 'POST', headers: { origin: 'null' } }, 403, 'wrong-origin'],
  ['/api/state', { headers: fetchedAs('cross-site', 'image') }, 403, 'wrong-origin'],
  ['/', { headers: fetchedAs('same-site', 'iframe') }, 403, 'wrong-origin'],
  ['/api/state?tick=501', {}, 400, 'bad-request'],
  ['/api/state?tick=-1', {}, 400, 'bad-request'],
  ['/api/frames?step=0', {}, 400, 'bad-request'],
  ['/api/frames?count=500', {}, 400, 'bad-request'],
  ['/api/peers/1000', {}, 404, 'not-found'],
  ['/api/verdicts/0', {}, 404, 'not-found'],
  ['/../../../package.json', {}, 404, 'not-found'],
  ['/..%2fapi.js', {}, 404, 'not-found'],
  ['/api/proofs/..%2fresult', {}, 404, 'not-found'],
  ['//', {}, 404, 'not-found'],
  ['/api/state', { method: 'DELETE' }, 405, 'wrong-method'],
  ['/api/state', { headers: { host: 'a b' } }, 400, 'bad-request'],
  ['/echo', { method: 'POST', body: '{' }, 400, 'bad-request'],
  ['/echo', { method: 'POST', body: ' '.repeat(1025) }, 413, 'too-large'],
  ['/echo', { method: 'POST', body: ' '.repeat(1025), headers: CHUNKED }, 413, 'too-large'],
])('refuses %s (case %#) in JSON', async (path, options, status, code) => {
  const { ask } = await served();
  expect(await ask(path, options)).toMatchObject({ status, json: { error: { code } } });
});

it.each(['Content-Length: 9', 'Transfer-Encoding: chunked'])(
  'reports no bug when a client hangs up in the middle of a body with %s',
  async (header) => {
    const logged = vi.spyOn(console, 'error');
    onTestFinished(() => logged.mockRestore());
    const { port, ask } = await served();
    const socket = connect(port, '127.0.0.1').resume();
    socket.end(`POST /echo HTTP/1.1\r\nHost: localhost\r\n${header}\r\n\r\n1\r\n1`);
    await once(socket, 'close');
    expect((await ask('/echo', { method: 'POST', body: '1', headers: CHUNKED })).json).toBe(1);
    expect(logged).not.toHaveBeenCalled();
  },
);

function stopClock() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => void vi.useRealTimers());
}

it('refuses requests past the rate, until time has passed', async () => {
  stopClock();
  const { ask } = await served();
  let answered = 0;
  while (answered < 1000 && (await ask('/api/state')).status === 200) answered++;
  expect(answered).toBe(401);
  vi.advanceTimersByTime(1000);
  expect((await ask('/api/state')).status).toBe(200);
});

it('holds an answer back while earlier ones have had their share of the time', async () => {
  stopClock();
  const share = new TimeShare();
  await share.run(() => vi.advanceTimersByTime(201));
  const work = vi.fn();
  const next = share.run(work);
  await turn();
  expect(work).not.toHaveBeenCalled();
  vi.advanceTimersByTime(10);
  await next;
  expect(work).toHaveBeenCalled();
});

it('cuts off a page that asks for much and reads none of it', async () => {
  const { port, ask, match } = await served();
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  socket.write('GET /api/frames?count=170 HTTP/1.1\r\nHost: localhost\r\n\r\n'.repeat(12));
  await vi.waitUntil(() => match.framesAsked === 12, { timeout: 60_000 });
  expect((await ask('/api/state')).status).toBe(200);
  let bytes = 0;
  await new Promise((end) => socket.on('data', ({ length }) => (bytes += length)).on('close', end));
  expect(bytes).toBeLessThan(64e6);
});

it('lets a slow page miss frames, but no text', async () => {
  const { open, match } = await served();
  const socket = await open();
  for (let tick = 0; tick < 2000; tick++) match.emit(new Float32Array(FRAME_FLOATS));
  match.emit({ type: 'end' });
  await vi.waitUntil(() => socket.heard.at(-1)?.type === 'end', { timeout: 60_000 });
  expect(socket.heard[0]).toBe('frame');
  expect(socket.heard.length).toBeLessThan(1000);
});

it('closes a socket from another site, or that sends too much or too fast', async () => {
  stopClock();
  const received = [];
  const { open } = await served({
    connect: () => ({ receive: (message) => received.push(message), end() {} }),
  });
  await expect(open({ origin: 'http://other.example' })).rejects.toThrow('403');

  const large = await open();
  large.send(JSON.stringify('x'.repeat(1024)));
  expect((await once(large, 'close'))[0]).toBe(1009);

  const fast = await open();
  fast.send('{');
  for (let i = 0; i < 500; i++) fast.send('1');
  await vi.waitUntil(() => fast.heard.length === 2, { timeout: 60_000 });
  expect(fast.heard.map(({ error }) => error.code)).toEqual(['bad-request', 'too-fast']);
  expect(received).toHaveLength(240);
});

it('ends a socket that answers no ping, but not one whose answer waits out a stall', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const socket = await (await served()).open({ autoPong: false });
  const afterInterval = (answer = undefined) =>
    new Promise((resolve) => {
      for (const event of ['ping', 'close']) socket.once(event, () => resolve(event));
      // Among the timers, where no socket is read between the two.
      setTimeout(() => (answer?.(), vi.advanceTimersByTime(5000)));
    });
  expect(await afterInterval()).toBe('ping');
  expect(await afterInterval(() => socket.pong())).toBe('ping');
  expect(await afterInterval()).toBe('close');
});

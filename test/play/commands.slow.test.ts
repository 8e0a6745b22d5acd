import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { scrutineer } from '../support/cli.js';
import { startServing } from '../support/viewing.js';

async function takenPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** The status with which a WebSocket is answered. */
function statusOfSocket(url, options = {}) {
  const socket = new WebSocket(url, options).on('error', () => undefined);
  return new Promise((resolve) => {
    socket.on('open', () => resolve(101));
    socket.on('unexpected-response', (_, { statusCode }) => resolve(statusCode));
  }).finally(() => socket.terminate());
}

describe.each(['relay', 'play'])('%s', (command) => {
  it.each([
    [['--port', '70000'], 'from 0 to 65535'],
    [['--listen', 'localhost'], 'Give an IP address of this machine'],
    [['--listen', '192.0.2.7'], '--listen: 192.0.2.7 is not an address of this machine'],
    [['extra'], 'too many arguments'],
  ])('refuses %j', async (flags, message) => {
    const refused = await scrutineer([command, ...flags]);
    expect(refused).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  });

  it('says that a port is in use, and leaves nothing running', async () => {
    const port = await takenPort();
    const { code, stderr } = await scrutineer([command, '--port', String(port)], { env: {} });
    expect([code, stderr]).toEqual([2, expect.stringContaining(`--port: port ${port} is in use`)]);
  });
});

it('relay listens on loopback, states its limits, and stops on Ctrl-C', async () => {
  const { url, stop, said } = await startServing(['relay']);
  const [, port] = /^\/ip4\/127\.0\.0\.1\/tcp\/(\d+)\/ws\/p2p\/12D3KooW\w+$/.exec(url);
  expect(await statusOfSocket(`ws://127.0.0.1:${port}`)).toBe(101);
  expect(await stop()).toBe(0);
  expect(said()).toContain('512 peers, and 1 GiB or 12 hours a connection');

  const again = await startServing(['relay', '--json', '--listen', '127.0.0.2', '--port', port]);
  const addresses = [expect.stringContaining(`/ip4/127.0.0.2/tcp/${port}/ws/p2p/`)];
  expect(JSON.parse(again.url)).toEqual({ format: 1, addresses });
});

it('play serves the page and the relay on one port, and to no other site', async () => {
  const { url: printed, stop } = await startServing(['play', '--json', '--bots', '5']);
  const { url } = JSON.parse(printed);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  expect(await (await fetch(url)).text()).toContain('<title>Hopper</title>');
  const directory = await (await fetch(`${url}lobby.json`)).json();
  expect(directory).toEqual({ relay: expect.stringMatching(/^12D3KooW/), peers: [], bots: 5 });
  const origin = 'http://elsewhere.example';
  expect((await fetch(`${url}lobby.json`, { headers: { origin } })).status).toBe(403);
  expect(await statusOfSocket(url, { origin })).toBe(403);
  const proxied = `https://${new URL(url).host}`;
  expect(await statusOfSocket(url, { origin: proxied })).toBe(101);
  expect(await statusOfSocket(url, { origin: 'https://127.0.0.1' })).toBe(403);
  expect(await statusOfSocket(`${url}other`)).toBe(404);
  const open = new WebSocket(url);
  await once(open, 'open');
  const closed = once(open, 'close');
  expect(await stop()).toBe(0);
  await closed;
});

it('play refuses more bots than a tab can run', async () => {
  expect((await scrutineer(['play', '--bots', '6'])).stderr).toContain('from 0 to 5');
});

import { expect } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { LiveServer } from '../../dist/viewer/live/live-server.js';
import { scenarioOf } from '../support/matches.js';

/** Only the test's own limit applies, so that a slow machine fails nothing. */
export const eventually = (read, check = expect) =>
  check.poll(read, { timeout: 300_000, interval: 20 });

/** Small, with short epochs, and long enough for any machine: `stop` ends it. */
export const ENDLESS = { peers: 6, duration: 600, game: { epoch: 0.1 }, network: { latency: 0 } };

function clientOf(url) {
  const get = async (path) => (await fetch(`${url}api/${path}`)).json();
  const post = async (path, bearer, body = undefined) => {
    const headers = bearer ? { authorization: `Bearer ${bearer}` } : {};
    const options = { method: 'POST', headers, body: JSON.stringify(body) };
    const response = await fetch(`${url}api/${path}`, options);
    return { status: response.status, ...(await response.json()) };
  };
  return { get, post };
}

/** Starts a watched match, which is closed with the test. Play waits for `first`. */
export async function watch(context, scenario, options = {}, first = undefined) {
  const interruption = new AbortController();
  const { signal } = interruption;
  let onListening;
  const listening = new Promise((resolve) => {
    onListening = async (url, token) => {
      const server = { url, token, ...clientOf(url) };
      await first?.(server);
      resolve(server);
    };
  });
  const watcher = new LiveServer({ port: 0, signal, onListening });
  const run = runScenario(scenarioOf(scenario), { ...options, signal, watcher });
  const stop = async () => (interruption.abort(), (await run).result);
  context.onTestFinished(() => stop().finally(() => watcher.close()));
  const server = await Promise.race([listening, run]);
  // Among concurrent tests, the global `expect` loses track of which one is running.
  const own = (read) => eventually(read, context.expect);
  return { ...server, humanInputs: watcher.humanInputs, run, stop, eventually: own };
}

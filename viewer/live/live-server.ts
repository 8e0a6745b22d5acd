import type { Ship } from '../../games/race/physics/ship.js';
import type { Note, Place } from '../../peer/machine.js';
import type { HumanInput } from '../../sim/participants/human-input.js';
import { matchOf } from '../../sim/participants/participants.js';
import type { MatchSetup } from '../../sim/play/setup.js';
import type { Watcher } from '../../sim/play/watcher.js';
import type { Serving } from '../server/http.js';
import { serve } from '../server/serve.js';
import { LiveClock } from './clock.js';
import { pilotRoutes, pilotSockets } from './pilot-routes.js';
import { LiveSource } from './source.js';

/** How often to check for new ticks to send. */
const POLL_MS = 8;

export interface LiveServerOptions {
  port: number;
  ip?: string;
  signal?: AbortSignal;
  /** Called before the match starts. There is a `token` if people may fly in it. */
  onListening(url: string, token?: string): void | Promise<void>;
}

/** Serves a match as it is played, and until it is closed. */
export class LiveServer implements Watcher {
  private source!: LiveSource;
  private clock!: LiveClock;
  private serving?: Serving;
  private poller?: NodeJS.Timeout;

  constructor(private readonly options: LiveServerOptions) {}

  get humanInputs(): ReadonlyMap<number, HumanInput> {
    return this.source.pilotSeats.humanInputs;
  }

  async begin(setup: MatchSetup): Promise<void> {
    const { port, ip, signal } = this.options;
    // The viewer gets its own Match, so that a page's requests cannot evict the peers' cached data.
    const source = (this.source = new LiveSource(setup, matchOf(setup.participants)));
    const { pilotSeats } = source;
    const connectPilot = pilotSockets(pilotSeats);
    this.clock = new LiveClock(setup.participants.scenario.network.time_scale, signal);
    this.serving = await serve(source, {
      port,
      ip,
      routes: pilotRoutes(pilotSeats),
      connect(client) {
        const handler = connectPilot(client);
        client.send(source.ending ?? { type: 'pilots', piloted: pilotSeats.piloted });
        return handler;
      },
    });
    await this.options.onListening(
      this.serving.url,
      this.humanInputs.size > 0 ? pilotSeats.token : undefined,
    );
    this.poller = setInterval(() => source.advance(this.clock.nowMs), POLL_MS);
  }

  observe(node: number, note: Note, atMs: number): void {
    this.source.history.observe(node, note, atMs);
  }

  flown(peer: number, tick: number, ship: Ship, score?: number): void {
    this.source.aligner.flown(peer, tick, ship, score);
  }

  pace(atMs: number): Promise<void> | undefined {
    return this.clock.wait(atMs);
  }

  sync(atMs: number): void {
    this.clock.sync(atMs);
  }

  end(podium: Place[]): void {
    clearInterval(this.poller);
    this.source.end(!this.options.signal?.aborted, podium);
  }

  /** Frees the port. */
  async close(): Promise<void> {
    clearInterval(this.poller);
    await this.serving?.close();
  }
}

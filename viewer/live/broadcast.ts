import type { Ship } from '../../games/race/physics/ship.js';
import type { Note } from '../../peer/machine.js';
import type { HumanInput } from '../../sim/participants/human-input.js';
import { matchOf } from '../../sim/participants/participants.js';
import type { MatchSetup } from '../../sim/play/setup.js';
import type { Watcher } from '../../sim/play/watcher.js';
import { serve, type Serving } from '../server/serve.js';
import { LiveClock } from './clock.js';
import { pilotRoutes, pilotSockets } from './pilot-routes.js';
import { LiveSource } from './source.js';

/** How often it looks for ticks to show. */
const LOOK_MS = 8;

export interface BroadcastOptions {
  port: number;
  ip?: string;
  signal?: AbortSignal;
  /** Before the match starts. There is a `token` if people may fly in it. */
  onAir(url: string, token?: string): void | Promise<void>;
}

/** Serves a match as it is played, and until it is closed. */
export class Broadcast implements Watcher {
  private source!: LiveSource;
  private clock!: LiveClock;
  private serving?: Serving;
  private looking?: NodeJS.Timeout;

  constructor(private readonly options: BroadcastOptions) {}

  get humanInputs(): ReadonlyMap<number, HumanInput> {
    return this.source.pilotSeats.humanInputs;
  }

  async begin(stage: MatchSetup): Promise<void> {
    const { port, ip, signal } = this.options;
    // A match of its own, so that what a page asks for cannot turn over the peers' caches.
    const source = (this.source = new LiveSource(stage, matchOf(stage.participants)));
    const { pilotSeats } = source;
    const connectPilot = pilotSockets(pilotSeats);
    this.clock = new LiveClock(stage.participants.scenario.network.time_scale, signal);
    this.serving = await serve(source, {
      port,
      ip,
      routes: pilotRoutes(pilotSeats),
      connect(client) {
        const session = connectPilot(client);
        if (source.ended) client.send({ type: 'end' });
        else client.send({ type: 'pilots', piloted: pilotSeats.piloted });
        return session;
      },
    });
    await this.options.onAir(
      this.serving.url,
      this.humanInputs.size > 0 ? pilotSeats.token : undefined,
    );
    this.looking = setInterval(() => source.advance(this.clock.nowMs), LOOK_MS);
  }

  observe(node: number, note: Note, atMs: number): void {
    this.source.history.observe(node, note, atMs);
  }

  flown(peer: number, tick: number, ship: Ship): void {
    this.source.fleet.flown(peer, tick, ship);
  }

  pace(atMs: number): Promise<void> | undefined {
    return this.clock.wait(atMs);
  }

  sync(atMs: number): void {
    this.clock.sync(atMs);
  }

  end(): void {
    clearInterval(this.looking);
    this.source.end(!this.options.signal?.aborted);
  }

  /** Frees the port. */
  async close(): Promise<void> {
    clearInterval(this.looking);
    await this.serving?.close();
  }
}

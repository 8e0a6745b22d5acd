import type { PeerId } from '@libp2p/interface';
import { z } from 'zod';
import { openJs } from '../backends/js/js.js';
import { judgeWith } from '../backends/judge.js';
import { raceMovementIn } from '../games/race/movement.js';
import { RaceMover } from '../games/race/mover.js';
import { clamp, FINE_BITS } from '../games/race/physics/fixed.js';
import type { Ship } from '../games/race/physics/ship.js';
import type { RaceMatch } from '../games/race/race.js';
import { readShips } from '../games/race/samples.js';
import { QueuedFlight } from '../games/sampled/queued-flight.js';
import {
  parseUserValue,
  stateOf,
  stateParts,
  withState,
  type State,
} from '../games/sampled/state.js';
import { InputError, quoted } from '../io/input-error.js';
import { keys } from '../io/values.js';
import { Driver } from '../net/driver.js';
import { GossipTransport } from '../net/libp2p/gossip-transport.js';
import { WallClock } from '../net/libp2p/wall-clock.js';
import { honestAuthor } from '../peer/author.js';
import { GRACE } from '../protocol/schedule.js';
import type { Event, Note } from '../peer/machine.js';
import { LINGER_ROUNDS, Peer, type PeerParts } from '../peer/peer.js';
import type { Identity } from '../protocol/crypto.js';
import type { Attachment, AttachOptions } from './options.js';
import { verifyEvidence } from './proof-file.js';
import type { Terms } from './terms.js';

type Ending = { interrupted: boolean } | { error: unknown };

/**
 * A peer leaves once it has been finished and idle at this many looks in a row, which take one round
 * of fetching. A single timer would not do: after a stall it rings before the sockets are read.
 */
const QUIET_LOOKS = 16;

/** Drives one honest peer on the user's node, with the user's game for its flight. */
export class Session {
  private readonly ids: string[];
  private readonly flight: QueuedFlight;
  private readonly peer: Peer;
  private readonly transport: GossipTransport;
  private readonly shape: z.ZodType<Partial<Omit<State, 'velocity'>>>;
  /** For each player, the last tick that the game has been told of. */
  private readonly toldTicks: number[];
  private quietLooks = 0;
  private looking = false;
  /** Set only while the match is on. */
  private live?: { clock: WallClock; driver: Driver; end(ending: Ending): void };

  constructor(
    private readonly options: AttachOptions,
    private readonly terms: Terms,
    private readonly match: RaceMatch,
    private readonly identity: Identity,
  ) {
    const { roster, cadence, rules } = terms;
    const flight = new QueuedFlight(match.game.spawn(identity.index));
    const author = honestAuthor(match, identity);
    this.ids = roster.map(({ id }) => id.toString());
    this.toldTicks = roster.map(() => 0);
    this.flight = flight;
    const moverFor: PeerParts['moverFor'] = (context) =>
      new RaceMover(match, identity.index, flight, context);
    this.peer = new Peer({ match, identity, moverFor, author, cadence });
    const { position, orientation } = stateParts(rules.tickRate);
    // A whole State is welcome, but its velocity is not used.
    this.shape = keys({
      position,
      orientation: orientation.optional(),
      velocity: z.unknown().optional(),
    });
    this.transport = new GossipTransport(options.node, {
      channel: this.id,
      indexOf: (id) => (this.ids.includes(id) ? this.ids.indexOf(id) : undefined),
      addressOf: (index) => roster[index].id,
      receive: (from, bytes, gossip) => this.dispatch({ type: 'packet', from, bytes, gossip }),
    });
  }

  async listen(): Promise<void> {
    await this.transport.listen();
    this.transport.subscribe();
  }

  gossipsWith(id: PeerId): boolean {
    return this.transport.subscribers.some((subscriber) => subscriber.equals(id));
  }

  /** Opens a stream to each of the others, who must be listening, so that the first envelope need not wait. */
  connect(): void {
    for (const other of this.ids.keys())
      if (other !== this.identity.index) this.transport.streamTo(other).catch(() => undefined);
  }

  leave(): Promise<void> {
    return this.transport.close();
  }

  /** `originMs` is when the match began, by `performance.now`. `onEnd` is called once it has left. */
  start(originMs: number, onEnd: () => void): Attachment {
    const clock = new WallClock((error) => this.live?.end({ error }), originMs);
    const { tickRate, ticks } = this.match.rules;
    return {
      id: this.id,
      get dueTick() {
        return Math.min(ticks, Math.floor((clock.nowMs() * tickRate) / 1000));
      },
      move: (tick, state) => this.move(tick, state),
      standingOf: (player) => {
        const index = this.ids.indexOf(String(player));
        if (index >= 0) return this.peer.referee.standings.of(index);
        throw new InputError({ source: 'standingOf' }, `${quoted(player)} is not in this match`);
      },
      finished: this.play(clock).finally(onEnd),
    };
  }

  private get id(): string {
    return Buffer.from(this.match.id).toString('hex');
  }

  private get ejected(): boolean {
    return this.peer.referee.isEjected(this.identity.index);
  }

  private async play(clock: WallClock): Promise<{ interrupted: boolean }> {
    const { node, signal } = this.options;
    const { schedule } = this.match;
    const driver = this.newDriver(clock);
    const interrupt = (): void => this.live?.end({ interrupted: true });
    const ended = new Promise<Ending>((resolve) => {
      const end = (ending: Ending): void => {
        this.live = undefined;
        clock.stop();
        resolve(ending);
      };
      this.live = { clock, driver, end };
    });
    // By then the others have stopped asking, so a game that hands over no more is given up on.
    const giveUp = (tickBefore?: number): void => {
      const lastTick = this.flight.readyTick;
      if (this.peer.waiting && lastTick === tickBefore) interrupt();
      else clock.schedule(clock.nowMs() + schedule.epochMs, () => giveUp(lastTick));
    };
    const lingerMs = LINGER_ROUNDS * GRACE * schedule.epochMs;
    clock.schedule(schedule.endMs(schedule.lastEpoch) + lingerMs, () => giveUp());
    signal?.addEventListener('abort', interrupt);
    node.addEventListener('stop', interrupt);
    this.dispatch({ type: 'start' });

    const ending = await ended;
    signal?.removeEventListener('abort', interrupt);
    node.removeEventListener('stop', interrupt);
    await this.leave();
    if ('error' in ending) throw ending.error;
    return ending;
  }

  private newDriver(clock: WallClock): Driver {
    const { transport, peer } = this;
    return new Driver(
      {
        machines: [{ handle: (event, nowMs) => (this.live ? peer.handle(event, nowMs) : []) }],
        // One referee's audits are a few hundred samples a second, too few to repay a faster one.
        judge: judgeWith(openJs()),
        observe: (_, note) => this.live && this.observe(note),
      },
      {
        nowMs: () => clock.nowMs(),
        schedule: (atMs, task) => clock.schedule(atMs, task),
        // GossipSub may find nobody to send to. That is a lost packet, which the others will fetch.
        publish: (_, bytes) => void transport.publish(bytes).catch(() => undefined),
        send: (_, to, bytes) => void transport.send(to, bytes),
      },
    );
  }

  private dispatch(event: Event): boolean {
    try {
      return this.live?.driver.dispatch(0, event) ?? false;
    } catch (error) {
      // libp2p would swallow it.
      this.live?.end({ error });
      return false;
    }
  }

  private move(tick: number, state: unknown): void {
    const { flight } = this;
    const { rules, limits } = this.terms;
    if (!this.live || this.ejected || flight.readyTick === rules.ticks) return;
    const source = `move, at tick ${quoted(tick)}`;
    if (tick !== flight.readyTick + 1) {
      throw new InputError(
        { source },
        `the next tick is ${flight.readyTick + 1}; hand over every tick in order, however late, since a skipped one would look like a jump`,
      );
    }
    const from = flight.last;
    const { position, orientation } = parseUserValue(this.shape, state, source);
    const ship = withState(from, { position, orientation }, rules.tickRate);
    // From the positions, as `reach` expects: a game's own velocity depends on how it integrates.
    const speed = (step: number): number => clamp(step * (1 << FINE_BITS), limits.topSpeed);
    ship.vx = speed(ship.px - from.px);
    ship.vy = speed(ship.py - from.py);
    ship.vz = speed(ship.pz - from.pz);
    flight.add(ship);
    this.resume();
  }

  /** On a later turn, so that no callback runs within the game's own call. */
  private resume(): void {
    const clock = this.live?.clock;
    if (this.peer.waiting)
      clock?.schedule(clock.nowMs(), () => void this.dispatch({ type: 'moved' }));
  }

  private observe(note: Note): void {
    switch (note.what) {
      case 'sees':
        return this.tell(note.mover, note.tick, readShips(note.state!)[0]);
      case 'holds': {
        const segment = this.peer.referee.archive.shown(note.mover, note.epoch)!;
        const { flown, firstTick } = raceMovementIn(segment);
        flown.forEach((ship, i) => this.tell(note.mover, firstTick + i, ship));
        return;
      }
      case 'suspected':
        return this.options.onSuspicion?.({ player: this.ids[note.peer], reason: note.reason });
      case 'convicted': {
        const verification = verifyEvidence(this.match.charter, note.proof!, this.terms.plugIns);
        if (!verification.valid)
          throw new Error(`a player was convicted on a proof that fails: ${verification.reason}`);
        this.quietLooks = 0;
        if (this.ejected) this.resume();
        return this.options.onConviction?.({
          player: this.ids[note.peer],
          proof: verification.file,
        });
      }
      case 'finished':
        return this.looking ? undefined : this.leaveWhenQuiet();
      default:
    }
  }

  /** Segments that came late may still be with the judge, and the others need any proof that comes of them. */
  private leaveWhenQuiet(): void {
    if (!this.live) return;
    const { clock, driver } = this.live;
    this.looking = true;
    this.quietLooks = this.peer.finished && driver.idle ? this.quietLooks + 1 : 0;
    if (this.quietLooks > QUIET_LOOKS) return this.live.end({ interrupted: false });
    const waitMs = (GRACE * this.match.schedule.epochMs) / QUIET_LOOKS;
    clock.schedule(clock.nowMs() + waitMs, () => this.leaveWhenQuiet());
  }

  private tell(mover: number, tick: number, ship: Ship): void {
    if (!this.live || tick <= this.toldTicks[mover] || this.peer.referee.isEjected(mover)) return;
    this.toldTicks[mover] = tick;
    const state = stateOf(ship, this.match.rules.tickRate);
    this.options.onMove?.({ player: this.ids[mover], tick, state });
  }
}

import type { PeerId } from '@libp2p/interface';
import { openJs } from '../backends/js/js.js';
import { isRace, type AnyMatch } from '../games/open.js';
import { InputError, quoted } from '../io/input-error.js';
import { Driver } from '../net/driver.js';
import { GossipTransport } from '../net/libp2p/gossip-transport.js';
import { WallClock } from '../net/libp2p/wall-clock.js';
import { honestAuthor } from '../peer/author.js';
import { GRACE } from '../protocol/schedule.js';
import type { Event, Note, Place } from '../peer/machine.js';
import { LINGER_ROUNDS, Peer } from '../peer/peer.js';
import type { Bytes, Identity } from '../protocol/crypto.js';
import { ChainVerifier } from './chain-verifier.js';
import type { AnyAttachment, AnyAttachOptions } from './options.js';
import type { OwnPlayer, Tell } from './own-game.js';
import { verifyEvidence } from './proof-file.js';
import type { Terms } from './terms.js';

type Ending = { interrupted: boolean } | { error: unknown };

/**
 * A peer leaves once it has been finished and idle at this many looks in a row, which take one round
 * of fetching. A single timer would not do: after a stall it rings before the sockets are read.
 */
const QUIET_LOOKS = 16;

/** Drives one honest peer on the user's node, whose player the user's game loop plays. */
export class Session {
  private readonly ids: string[];
  private readonly player: OwnPlayer;
  private readonly peer: Peer;
  private readonly transport: GossipTransport;
  private readonly verifier: ChainVerifier;
  /** For each player, the last tick that the game has been told of. */
  private readonly toldTicks: number[];
  private places: readonly Place[] = [];
  private quietLooks = 0;
  private looking = false;
  /** Set only while the match is on. */
  private live?: { clock: WallClock; driver: Driver; end(ending: Ending): void };

  constructor(
    private readonly options: AnyAttachOptions,
    private readonly terms: Terms,
    private readonly match: AnyMatch,
    private readonly identity: Identity,
  ) {
    const { roster, cadence, podium, game } = terms;
    const author = honestAuthor(match, identity);
    this.ids = roster.map(String);
    this.toldTicks = roster.map(() => 0);
    this.player = game.join(match, identity.index);
    this.peer = new Peer({
      match,
      identity,
      moverFor: this.player.moverFor,
      author,
      cadence,
      podium,
    });
    this.verifier = new ChainVerifier(this.peer.referee, {
      send: (to, bytes) => {
        if (this.live) void this.transport.send(to, bytes);
        return !!this.live;
      },
      dispatch: (event) => void this.dispatch(event),
    });
    this.transport = new GossipTransport(options.node, {
      channel: this.id,
      indexOf: (id) => (this.ids.includes(id) ? this.ids.indexOf(id) : undefined),
      addressOf: (index) => roster[index],
      receive: (from, bytes, gossip) => {
        if (!gossip) this.verifier.hear(from, bytes);
        return this.dispatch({ type: 'packet', from, bytes, gossip });
      },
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
  start(originMs: number, onEnd: () => void): AnyAttachment {
    const clock = new WallClock((error) => this.live?.end({ error }), originMs);
    const { player, ids } = this;
    const { tickRate, ticks } = this.match.rules;
    const ended = this.play(clock).finally(onEnd);
    const attachment = {
      id: this.id,
      players: [...ids],
      firstTick: 1,
      get dueTick() {
        return Math.min(ticks, Math.floor((clock.nowMs() * tickRate) / 1000));
      },
      get state() {
        return player.state;
      },
      standingOf: (id: unknown) => this.peer.referee.standings.of(this.indexOf(id, 'standingOf')),
      verify: async (id: unknown) => this.verifier.verify(this.indexOf(id, 'verify')),
    };
    if (isRace(this.match)) {
      const move = (tick: number, state: unknown): void => this.take('move', tick, state);
      return Object.assign(attachment, { move, finished: ended });
    }
    return Object.assign(attachment, {
      input: (tick: number, input: unknown) => (this.take('input', tick, input), player.state),
      finished: ended.then((ending) => ({
        ...ending,
        podium: this.places.map(({ peer, score }) => ({ player: ids[peer], score })),
      })),
    });
  }

  private indexOf(player: unknown, source: string): number {
    const index = this.ids.indexOf(String(player));
    if (index >= 0) return index;
    throw new InputError({ source }, `${quoted(player)} is not in this match`);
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
      const { lastTick } = this.player;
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
        judge: this.match.game.judgeOn(openJs()),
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

  /** The game loop's next tick, which it hands over by the method `name`. */
  private take(name: string, tick: number, given: unknown): void {
    const { lastTick } = this.player;
    if (!this.live || this.ejected || lastTick === this.match.rules.ticks) return;
    const source = `${name}, at tick ${quoted(tick)}`;
    if (tick !== lastTick + 1) {
      throw new InputError(
        { source },
        `the next tick is ${lastTick + 1}; hand over every tick in order, however late, since a skipped one would look like a jump`,
      );
    }
    const play = this.player.accept(given, source);
    try {
      play();
    } catch (error) {
      // The game has thrown in the middle of a tick, so this player has no state to go on from.
      return this.live.end({ error });
    }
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
        return this.tell(note.mover, note.tick, (tell) =>
          this.player.seeUpdate(note.tick, note.state!, tell),
        );
      case 'holds': {
        const segment = this.peer.referee.archive.shown(note.mover, note.epoch);
        const lastTick = Math.min(this.match.rules.ticks, this.match.schedule.endTick(note.epoch));
        return (
          segment &&
          this.tell(note.mover, lastTick, (tell) =>
            this.player.seeSegment(segment, !this.terms.cadence, tell),
          )
        );
      }
      case 'podium':
        return void (this.places = note.places);
      case 'suspected':
        return this.options.onSuspicion?.({ player: this.ids[note.peer], reason: note.reason });
      case 'convicted':
        this.quietLooks = 0;
        if (this.ejected) this.resume();
        return this.report(note.peer, note.proof!);
      case 'finished':
        return this.looking ? undefined : this.leaveWhenQuiet();
      default:
    }
  }

  private report(peer: number, proof: Bytes): void {
    const { reloading } = this.player;
    if (reloading)
      return void reloading
        .then(() => this.live && this.report(peer, proof))
        .catch((error: unknown) => this.live?.end({ error }));
    const verification = verifyEvidence(this.match.charter, proof, this.terms.game.code);
    if (!verification.valid)
      throw new Error(`a player was convicted on a proof that fails: ${verification.reason}`);
    this.options.onConviction?.({ player: this.ids[peer], proof: verification.file });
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

  /** `see` decodes the mover's movement up to `lastTick`. It is called only if the game wants some of it. */
  private tell(mover: number, lastTick: number, see: (tell: Tell) => void): void {
    const wanted = (tick: number): boolean =>
      !!this.live && tick > this.toldTicks[mover] && !this.peer.referee.isEjected(mover);
    if (!this.options.onMove || !wanted(lastTick)) return;
    see((tick, seen) => {
      if (!wanted(tick)) return;
      this.toldTicks[mover] = tick;
      this.options.onMove!({ player: this.ids[mover], tick, ...seen } as never);
    });
  }
}

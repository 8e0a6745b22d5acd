import type { PeerId } from '@libp2p/interface';
import { toString } from 'uint8arrays/to-string';
import { openDevice } from '#device';
import type { AnyMatch } from '../games/open.js';
import { InputError, quoted } from '../io/input-error.js';
import { Driver, type Vetted } from '../net/driver.js';
import { GossipTransport } from '../net/libp2p/gossip-transport.js';
import { WallClock } from '../net/libp2p/wall-clock.js';
import { honestAuthor } from '../peer/author.js';
import type { Event, Note, Place } from '../peer/machine.js';
import { LINGER_ROUNDS, Peer } from '../peer/peer.js';
import type { Admitted } from '../protocol/admission.js';
import { Cadence } from '../protocol/cadence.js';
import type { Bytes, Identity } from '../protocol/crypto.js';
import { endlessTicks, GRACE } from '../protocol/schedule.js';
import { ChainVerifier } from './chain-verifier.js';
import { followClock } from './clock-sync.js';
import type { PeerDevice } from './device.js';
import { answerJoiners } from './join-channel.js';
import type { AnyAttachOptions } from './options.js';
import type { OwnPlayer, PlayedGame } from './own-game.js';
import { Players } from './players.js';
import { verifyEvidence } from './proof-file.js';
import { Reception } from './reception.js';
import { exemptAddressesOf } from './scoring.js';
import { Sightings } from './sightings.js';
import type { MatchStore } from './store.js';

type Ending = { interrupted: boolean } | { error: unknown };

/**
 * A peer leaves once it has been finished and idle at this many looks in a row, which take one round
 * of fetching. A single timer would not do: after a stall it rings before the sockets are read.
 */
const QUIET_LOOKS = 16;

export interface SessionParts {
  options: AnyAttachOptions;
  match: AnyMatch;
  /** As it was encoded. */
  charter: Bytes;
  identity: Identity;
  game: PlayedGame;
  store: MatchStore;
  /** For a player that joins: those who are said to be playing. */
  contacts?: readonly number[];
}

/** Drives one honest peer on the user's node, whose player the user's game loop plays. */
export class Session {
  readonly id: string;
  readonly player: OwnPlayer;
  readonly peer: Peer;
  readonly players: Players;
  readonly verifier: ChainVerifier;
  readonly reception: Reception;
  /** Set once it plays. */
  device?: PeerDevice;
  private readonly transport: GossipTransport;
  private readonly sightings: Sightings;
  /** Each takes one of the match's handlers or timers off the node. */
  private readonly removals: (() => unknown)[] = [];
  private places: readonly Place[] = [];
  private quietLooks = 0;
  private looking = false;
  private clock?: WallClock;
  /** Set only while the match is on. */
  private live?: { clock: WallClock; driver: Driver; end(ending: Ending): void };

  constructor(private readonly parts: SessionParts) {
    const { options, match, charter, identity, game, store, contacts } = parts;
    const { tickRate, updateRate, podium } = match.rules;
    const cadence = updateRate > 0 ? new Cadence(tickRate, updateRate) : undefined;
    const { node } = options;
    this.id = toString(match.id, 'base16');
    const player = (this.player = game.join(match, identity.index));
    const author = honestAuthor(match, identity);
    const [{ moverFor }, { stored }] = [player, store];
    const peer = new Peer({ match, identity, moverFor, author, cadence, podium, stored, contacts });
    const { referee } = (this.peer = peer);
    // A player that joins was told of those who came after it, or while it was away.
    for (const place of match.everyone.slice(referee.roster.size))
      referee.admit(match.member(place) as Admitted);
    const players = (this.players = new Players(referee));
    this.verifier = new ChainVerifier(referee, {
      send: (to, bytes) => {
        if (this.live) this.transport.send(to, bytes);
        return !!this.live;
      },
      dispatch: (event) => this.dispatch(event),
    });
    this.transport = new GossipTransport(node, {
      channel: this.id,
      indexOf: (id) => players.placeOf(id),
      addressOf: (index) => players.ids[index],
      receive: (arrival, vetted) => {
        if (!arrival.gossip) this.verifier.hear(arrival.from, arrival.bytes);
        this.dispatch({ type: 'packet', ...arrival }, vetted);
      },
    });
    this.reception = new Reception({
      node,
      matchId: this.id,
      peer,
      players,
      charter,
      nowMs: () => this.live?.clock.nowMs(),
      admit: (application) => (this.dispatch({ type: 'admit', application }), store.flushed()),
    });
    this.sightings = new Sightings({
      referee,
      player,
      updates: !!cadence,
      isShown: (mover) =>
        !!this.live && !!options.onMove && players.isCurrent(mover) && !players.isConvicted(mover),
      onMove: (mover, tick, seen) =>
        options.onMove!({ player: players.idOf(mover), tick, ...seen } as never),
    });
  }

  /** The last tick that this player plays. Infinity until a match with no duration is ended. */
  get lastTick(): number {
    const { roster, self, match } = this.peer.referee;
    const tick = roster.lastTickOf(self);
    return tick < endlessTicks(match.rules) ? tick : Infinity;
  }

  /** The game loop asks for it all the time, so this also keeps a throttled tab's peer punctual. */
  get dueTick(): number {
    this.clock!.catchUp();
    const due = Math.floor((this.clock!.nowMs() * this.parts.match.rules.tickRate) / 1000);
    return Math.min(this.lastTick, due);
  }

  get podium(): { player: string; score: number }[] {
    return this.places.map(({ peer, score }) => ({ player: this.players.idOf(peer), score }));
  }

  get isLive(): boolean {
    return this.live !== undefined;
  }

  async listen(): Promise<void> {
    const { node } = this.parts.options;
    const { reception, transport, players, removals } = this;
    removals.push(exemptAddressesOf(() => players.ids, node.services.pubsub));
    removals.push(() => transport.close());
    await transport.listen();
    transport.subscribe();
    if (this.player.handedBy === 'input' || reception.isAdmitter)
      removals.push(await answerJoiners(node, this.id, (...asked) => reception.answer(...asked)));
  }

  /** GossipSub may not run through a relay. A player that is reached only so is sent its gossip directly. */
  gossipsWith(id: PeerId): boolean {
    const connections = this.parts.options.node.getConnections(id);
    if (connections.some(({ limits }) => limits)) return true;
    return this.transport.subscribers.some((subscriber) => subscriber.equals(id));
  }

  /** Opens a stream to each of the others, who must be listening, so that the first envelope need not wait. */
  connect(): void {
    const { referee } = this.peer;
    for (const other of referee.playingBesides(referee.self))
      this.transport.streamTo(other).catch(() => undefined);
  }

  /** With `forget`, its store is emptied, since there is nothing to come back to. */
  async close(forget = false): Promise<void> {
    await this.parts.store.flushed();
    for (const remove of this.removals.splice(0).reverse()) await remove();
    await this.parts.store.close(forget);
  }

  /** `originMs` is when the match began, by `performance.now`. It settles once the match has left the node. */
  async play(originMs: number): Promise<{ interrupted: boolean }> {
    const { node, signal } = this.parts.options;
    const clock = (this.clock = new WallClock((error) => this.live?.end({ error }), originMs));
    const device = (this.device = openDevice(this.parts.match.game.kernels));
    const driver = this.newDriver(clock, device);
    const interrupt = (): void => this.live?.end({ interrupted: true });
    const ended = new Promise<Ending>((resolve) => {
      const end = (ending: Ending): void => {
        this.live = undefined;
        clock.stop();
        resolve(ending);
      };
      this.live = { clock, driver, end };
    });
    signal?.addEventListener('abort', interrupt);
    node.addEventListener('stop', interrupt);
    const { admitter } = this.reception;
    const playing = (): PeerId[] => this.players.playing.map((place) => this.players.ids[place]);
    if (admitter)
      this.removals.push(followClock(clock, { node, matchId: this.id, admitter, playing }));
    this.watchGameLoop();
    // A player that comes back has these from its store, and its program has forgotten them.
    const { standings } = this.peer.referee;
    for (const convict of standings.proven)
      clock.schedule(0, () => void (this.live && this.report(standings.proofAgainst(convict)!)));
    this.dispatch({ type: 'start' });

    const ending = await ended;
    signal?.removeEventListener('abort', interrupt);
    node.removeEventListener('stop', interrupt);
    await this.close('interrupted' in ending && !ending.interrupted);
    await device.close();
    if ('error' in ending) throw ending.error;
    return ending;
  }

  dispatch(event: Event, vetted?: Vetted): void {
    try {
      if (this.live) this.live.driver.dispatch(0, event, vetted);
      else vetted?.(false);
    } catch (error) {
      // libp2p would swallow it.
      this.live?.end({ error });
    }
  }

  /** The game loop's next tick. Throws an InputError. */
  take(tick: number, given: unknown, options?: unknown): void {
    const { lastTick, handedBy } = this.player;
    if (!this.live || this.ejected || lastTick >= this.lastTick) return;
    const source = `${handedBy}, at tick ${quoted(tick)}`;
    if (tick !== lastTick + 1) {
      throw new InputError(
        { source },
        `the next tick is ${lastTick + 1}; hand over every tick in order, however late, since a skipped one would look like a jump`,
      );
    }
    const play = this.player.accept(given, source, options);
    try {
      play();
    } catch (error) {
      // The game has thrown in the middle of a tick, so this player has no state to go on from.
      return this.live.end({ error });
    }
    this.resume();
  }

  private get ejected(): boolean {
    return this.peer.referee.isEjected(this.parts.identity.index);
  }

  /**
   * Looks each epoch for a game that hands over no more ticks. An admitter that has stopped it and called `end`
   * ends the match where it stopped. Any other is given up on, once the others have stopped asking.
   */
  private watchGameLoop(stalledAt?: number): void {
    const { clock } = this.live!;
    const { match, roster, self, epoch } = this.peer.referee;
    const { schedule } = match;
    const tick = this.peer.waiting ? this.player.lastTick : undefined;
    if (tick !== undefined && tick === stalledAt) {
      if (clock.nowMs() > schedule.endMs(roster.lastEpochOf(self) + LINGER_ROUNDS * GRACE))
        return this.live!.end({ interrupted: true });
      if (this.reception.isAdmitter && this.peer.membership!.ending.isDecided && epoch >= 0)
        this.dispatch({ type: 'end', epoch });
    }
    clock.schedule(clock.nowMs() + schedule.epochMs, () => this.live && this.watchGameLoop(tick));
  }

  private newDriver(clock: WallClock, device: PeerDevice): Driver {
    const { transport, peer } = this;
    const { match, store } = this.parts;
    return new Driver(
      {
        machines: [{ handle: (event, nowMs) => (this.live ? peer.handle(event, nowMs) : []) }],
        judge: match.game.judgeOn(device),
        observe: (_, note) => this.live && this.observe(note),
      },
      {
        nowMs: () => clock.nowMs(),
        schedule: (atMs, task) => clock.schedule(atMs, task),
        store: (key, bytes) =>
          void store.set(key, bytes).catch((error: unknown) => this.live?.end({ error })),
        // GossipSub may find nobody to send to. That is a lost packet, which the others will fetch.
        publish: (_, bytes) =>
          store.afterWrites(() => {
            transport.publish(bytes).catch(() => undefined);
            for (const to of transport.beyondGossip) transport.send(to, bytes);
          }),
        send: (_, to, bytes) => store.afterWrites(() => transport.send(to, bytes)),
      },
    );
  }

  /** On a later turn, so that no callback runs within the game's own call. */
  private resume(): void {
    const clock = this.live?.clock;
    if (this.peer.waiting) clock?.schedule(clock.nowMs(), () => this.dispatch({ type: 'moved' }));
  }

  private observe(note: Note): void {
    const { players } = this;
    const { options, identity } = this.parts;
    switch (note.what) {
      case 'sees':
      case 'holds':
        return this.sightings.observe(note);
      case 'podium':
        return void (this.places = note.places);
      case 'suspected':
        if (players.isCurrent(note.peer))
          options.onSuspicion?.({ player: players.idOf(note.peer), reason: note.reason });
        return;
      case 'roster':
        if (note.peer !== identity.index && players.isCurrent(note.peer))
          options.onRoster?.({ player: players.idOf(note.peer), change: note.change });
        return;
      case 'convicted':
        this.quietLooks = 0;
        if (this.ejected) this.resume();
        return this.report(note.proof!);
      case 'finished':
        return this.looking ? undefined : this.leaveWhenQuiet();
      default:
    }
  }

  private report(proof: Bytes): void {
    const { options, match, game } = this.parts;
    const { reloading } = this.player;
    if (reloading)
      return void reloading
        .then(() => this.live && this.report(proof))
        .catch((error: unknown) => this.live?.end({ error }));
    const verification = verifyEvidence(match.charter, proof, game.code);
    if (!verification.valid)
      throw new Error(`a player was convicted on a proof that fails: ${verification.reason}`);
    options.onConviction?.({ player: verification.file.convicts, proof: verification.file });
  }

  /** Segments that came late may still be with the judge, and the others need any proof that comes of them. */
  private leaveWhenQuiet(): void {
    if (!this.live) return;
    const { clock, driver } = this.live;
    this.looking = true;
    this.quietLooks = this.peer.finished && driver.idle ? this.quietLooks + 1 : 0;
    if (this.quietLooks > QUIET_LOOKS) return this.live.end({ interrupted: false });
    const waitMs = (GRACE * this.parts.match.schedule.epochMs) / QUIET_LOOKS;
    clock.schedule(clock.nowMs() + waitMs, () => this.leaveWhenQuiet());
  }
}

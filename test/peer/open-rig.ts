// An open match of `hopper` on the virtual network. Each node has a Match of its own, as under `attach`.
import seedrandom from 'seedrandom';
import { BUNDLED_GAMES } from '../../games/bundled.js';
import { moduleIdOf } from '../../games/module/game.js';
import { ModuleMover } from '../../games/module/mover.js';
import { openMatch } from '../../games/open.js';
import { keyFromSeed, signerFor, systemCrypto } from '../../net/crypto.js';
import { linksAmong } from '../support/links.js';
import { MatchCache } from '../../net/match-cache.js';
import { allEdges } from '../../net/overlay.js';
import { virtualNetwork } from '../../net/virtual.js';
import { honestAuthor } from '../../peer/author.js';
import { Peer } from '../../peer/peer.js';
import { sealAdmission, sealApplication } from '../../protocol/admission.js';
import { Cadence } from '../../protocol/cadence.js';
import { readCharter } from '../../protocol/charter.js';
import { keyOf, NO_BYTES, words } from '../../protocol/crypto.js';
import { Lobby } from '../../protocol/lobby.js';
import { endlessTicks } from '../../protocol/schedule.js';

const hopper = BUNDLED_GAMES.get('hopper');
export const TICK_RATE = 20;

/** Node 0 admits. `script` lists `[seconds, node, action]`, where an action is a name or a function of the node. */
export async function openTable({
  founders = 4,
  nodes: count = founders,
  seed = 1,
  duration = undefined,
  sampleRate = 1,
  updateRate = 0,
  podium = 3,
  keepers = undefined,
} = {}) {
  const secrets = Array.from({ length: count }, (_, i) => systemCrypto.hash(words(seed, i)));
  const keys = await Promise.all(secrets.map((secret) => keyFromSeed(systemCrypto.hash(secret))));
  const signers = keys.map(signerFor);
  const rules = {
    tickRate: TICK_RATE,
    epochTicks: TICK_RATE,
    ticks: duration ? duration * TICK_RATE : endlessTicks({ epochTicks: TICK_RATE }),
    seats: 3,
    hiddenSeats: 1,
    sampleRate,
    eject: true,
    sectors: keepers && { size: 250 * 65_536, witnesses: 4, keepers },
    admitter: signers[0].publicKey,
    game: moduleIdOf(systemCrypto, hopper, { tickRate: TICK_RATE, contactLag: 2 }),
  };
  const identityOf = (node, index = node) => ({
    index,
    signer: signers[node],
    secret: secrets[node],
  });
  const lobby = new Lobby(systemCrypto, rules, Array(founders).fill({ data: NO_BYTES }));
  const applications = Array.from({ length: founders }, (_, i) => lobby.apply(identityOf(i)));
  const charter = readCharter(systemCrypto, lobby.close(lobby.lock(applications)));
  const newMatch = (admissions = []) => {
    const match = openMatch(systemCrypto, charter, { cache: new MatchCache() });
    for (const signed of admissions) match.enrol(match.readAdmission(signed));
    return match;
  };
  const packets = new Set();
  const blank = newMatch();
  const applicationOf = (node) => sealApplication(blank, identityOf(node));
  const nodeOfKey = new Map(signers.map(({ publicKey }, node) => [keyOf(publicKey), node]));

  /** One machine, which maps places to nodes by its own roster, as a transport does. */
  class Node {
    stored = new Map();
    notes = [];
    cheating = false;
    peer;
    /** What it was told as it joined. */
    welcome = { admissions: [], contacts: [] };

    constructor(readonly id) {
      this.key = id;
      this.index = id < founders ? id : undefined;
    }

    boot(nowMs) {
      const { id, index, stored, welcome } = this;
      const match = newMatch(welcome.admissions);
      const [identity, random] = [identityOf(this.key, index), seedrandom(`${seed}/${id}`)];
      const { engine } = match.game;
      const player = {
        input: (state, tick) => engine.bot(state, index, tick, random),
        advance: (playthrough, input) =>
          playthrough.advance(input, this.cheating ? engine.module.cheats.speed : undefined),
        vouchesFor: () => false,
      };
      this.peer = new Peer({
        match,
        identity,
        author: honestAuthor(match, identity),
        moverFor: (context) => new ModuleMover(match, index, player, context),
        cadence: updateRate ? new Cadence(TICK_RATE, updateRate) : undefined,
        podium,
        stored,
        contacts: welcome.contacts,
      });
      return this.tell({ type: 'start' }, nowMs);
    }

    get referee() {
      return this.peer.referee;
    }

    nodeAt(place) {
      return nodeOfKey.get(keyOf(this.referee.match.member(place).publicKey));
    }

    placeOf(node) {
      return this.referee.roster.members.find((place) => this.nodeAt(place) === node);
    }

    tell(event, nowMs) {
      const { peer } = this;
      return peer.handle(event, nowMs).map((effect) => {
        if (effect.type === 'store') this.stored.set(effect.key, effect.bytes);
        if (effect.type === 'send' || effect.type === 'publish') packets.add(effect.bytes);
        if (effect.type === 'note') this.notes.push({ ...effect.note, s: nowMs / 1000 });
        if (effect.type === 'timer') return { ...effect, alarm: { peer, inner: effect.alarm } };
        if (effect.type === 'check') return { ...effect, request: { ...effect.request, peer } };
        if (effect.type === 'send') return { ...effect, to: this.nodeAt(effect.to) };
        return effect.to ? { ...effect, to: effect.to.map((to) => this.nodeAt(to)) } : effect;
      });
    }

    /** Its notes of one kind. */
    said(what) {
      return this.notes.filter((note) => note.what === what);
    }

    /** The nodes that its notes of one kind are about. */
    about(what) {
      return [...new Set(this.said(what).map(({ peer }) => this.nodeAt(peer)))].sort();
    }

    get suspectedAtEnd() {
      return this.said('finished')
        .at(-1)
        ?.suspected.map((place) => this.nodeAt(place));
    }

    get podium() {
      return this.said('podium').at(-1)?.places;
    }
  }

  const nodes = keys.map((_, id) => new Node(id));
  const admissionsOf = ({ referee: { match, roster } }) =>
    roster.members.slice(founders).map((place) => match.member(place).signed);
  const ACTIONS = {
    leave: (node, nowMs) => node.tell({ type: 'leave' }, nowMs),
    end: (node, nowMs) => node.tell({ type: 'end' }, nowMs),
    cheat: (node) => void (node.cheating = true),
    vanish: (node) => void (node.down = true),
    return: (node, nowMs) => ((node.down = false), node.boot(nowMs)),
    join(node, nowMs) {
      const { referee } = nodes[0];
      const admissions = admissionsOf(nodes[0]);
      node.index = nodes[0].placeOf(node.id);
      node.welcome = { admissions, contacts: referee.playingBesides(node.index) };
      return node.boot(nowMs);
    },
  };

  async function play(script, { until = 600, conditions = {} } = {}) {
    const steps = script.flatMap(([s, node, action]) => {
      const admit = (admitter, nowMs) =>
        admitter.tell({ type: 'admit', application: applicationOf(node) }, nowMs);
      const step = { atMs: 1000 * s, node, act: ACTIONS[action] ?? action };
      return action === 'join' ? [{ atMs: 1000 * s - 20, node: 0, act: admit }, step] : [step];
    });
    const stop = new AbortController();
    const machines = nodes.map((node) => ({
      handle(event, nowMs) {
        if (nowMs > 1000 * until) stop.abort();
        if (event.type === 'start') {
          const own = steps.filter((step) => step.node === node.id);
          const timers = own.map((step) => ({ type: 'timer', atMs: step.atMs, alarm: step }));
          return [...timers, ...(node.id < founders ? node.boot(nowMs) : [])];
        }
        if (event.alarm?.act) return event.alarm.act(node, nowMs) ?? [];
        if (!node.peer || node.down) return [];
        if (event.type === 'packet') {
          const from = node.placeOf(nodes[event.from].key);
          return from === undefined ? [] : node.tell({ ...event, from }, nowMs);
        }
        if ((event.alarm ?? event.request).peer !== node.peer) return [];
        return node.tell(event.alarm ? { ...event, alarm: event.alarm.inner } : event, nowMs);
      },
    }));
    const links = linksAmong(count, { latencyMs: () => 30, ...conditions }, `links/${seed}`);
    await virtualNetwork({
      machines,
      keys,
      overlay: { edges: allEdges(count), gossip: true, batched: !!keepers },
      links,
      judge: (movements) => Promise.resolve(movements.map((movement) => movement.judge())),
      observe: () => undefined,
      signal: stop.signal,
    });
    return { links, timedOut: stop.signal.aborted };
  }

  /** What a dishonest admitter can sign. */
  const admission = (node, index, firstEpoch) =>
    sealAdmission(blank, signers[0], { index, firstEpoch, application: applicationOf(node) });

  return { nodes, packets, play, charter, newMatch, admission, identityOf };
}

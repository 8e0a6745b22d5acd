// Answers those who want to join. Any player tells them of the match, and only the admitter gives them a place.
import type { Libp2p, PeerId } from '@libp2p/interface';
import { equals } from 'uint8arrays/equals';
import { MAX_PEERS } from '../games/settings.js';
import { reasonOf } from '../io/reason.js';
import type { Peer } from '../peer/peer.js';
import { readApplication, type Admitted } from '../protocol/admission.js';
import { tryDecode } from '../protocol/codec.js';
import type { Bytes } from '../protocol/crypto.js';
import { Signed } from '../protocol/generated/wire.js';
import type { Contact, JoinRequest, Welcome } from './generated/join.js';
import { askToJoin } from './join-channel.js';
import { idOfKey, type Players } from './players.js';

const MOST_ADDRESSES = 16;
export const CLOSED =
  'this match has no `rules.admitter`, so nobody joins it, leaves it or ends it early';

export interface ReceptionParts {
  node: Libp2p;
  matchId: string;
  peer: Peer;
  players: Players;
  charter: Bytes;
  /** Undefined unless the match is on. */
  nowMs(): number | undefined;
  /** Settles once the admission, if the peer has made one, is stored. */
  admit(application: Signed): Promise<void>;
}

export class Reception {
  /** The ids that `match.admit` has been given, and that have not come yet. */
  private readonly invited = new Set<string>();

  constructor(private readonly parts: ReceptionParts) {}

  get isAdmitter(): boolean {
    const { membership, referee } = this.parts.peer;
    return membership?.ending.admitter === referee.self;
  }

  /** Undefined unless the match is open. */
  get admitter(): PeerId | undefined {
    const { peer, players } = this.parts;
    return peer.membership && players.ids[peer.membership.ending.admitter!];
  }

  /** Why `id` cannot have a place now, if it cannot. */
  invite(id: string): string | undefined {
    if (!this.admitter) return CLOSED;
    if (!this.isAdmitter) return `only the admitter, ${this.admitter.toString()}, admits players`;
    const obstacle = this.obstacleTo(id);
    if (!obstacle) this.invited.add(id);
    return obstacle;
  }

  async answer(from: PeerId, request: JoinRequest, signal: AbortSignal): Promise<Partial<Welcome>> {
    const { node, matchId, peer, players } = this.parts;
    if (request.clockOnly) return this.time();
    if (request.application.length === 0) return this.welcome(from);
    if (!this.admitter) return { refusal: CLOSED };
    const signed = tryDecode(Signed, request.application);
    const application = signed && readApplication(peer.referee.match, signed);
    if (!application) return { refusal: 'the application is not signed for this match' };
    const applicant = idOfKey(application.publicKey);
    const passedOn = this.isAdmitter && players.placeOf(from.toString()) !== undefined;
    if (!from.equals(applicant) && !passedOn) return { refusal: "the application is another's" };
    if (this.isAdmitter) return this.decide(applicant, application.tip, signed);
    try {
      const asked = { peer: this.admitter, matchId, application: request.application };
      return (await askToJoin(node, asked, { signal })).welcome;
    } catch (error) {
      const admitter = this.admitter.toString();
      return { refusal: `the admitter, ${admitter}, cannot be reached: ${reasonOf(error)}` };
    }
  }

  private async decide(id: PeerId, link: Bytes, application: Signed): Promise<Partial<Welcome>> {
    const { peer, players } = this.parts;
    const place = players.placeOf(id.toString());
    // It asks again, since the answer was lost.
    if (place !== undefined && equals(peer.referee.match.member(place).link, link))
      return this.welcome(id);
    const refusal = this.obstacleTo(id.toString());
    if (refusal) return { refusal };
    if (!this.invited.delete(id.toString())) {
      const why =
        place === undefined
          ? 'it has not been admitted'
          : 'it has played in this match, and cannot come back without the store that it had';
      return { refusal: `${why}; the admitter must call match.admit('${id.toString()}') first` };
    }
    await this.parts.admit(application);
    return this.welcome(id);
  }

  private obstacleTo(id: string): string | undefined {
    const { peer, players } = this.parts;
    const { match, roster } = peer.referee;
    const [place, nowMs] = [players.placeOf(id), this.parts.nowMs()];
    if (nowMs === undefined || match.schedule.nextOpenEpoch(nowMs) > roster.endEpoch)
      return 'the match is at its end';
    if (place !== undefined && players.isConvicted(place))
      return 'that player has been convicted in this match';
    if (place === peer.referee.self) return 'that player is the admitter';
    if (players.playing.length >= MAX_PEERS.libp2p)
      return `${MAX_PEERS.libp2p} are playing, which is the most`;
    return roster.size < match.capacity ? undefined : `the match has had ${roster.size} players`;
  }

  private async welcome(to: PeerId): Promise<Partial<Welcome>> {
    const { peer, players, charter } = this.parts;
    const { match, roster } = peer.referee;
    const isMember = players.placeOf(to.toString()) !== undefined;
    const playing = isMember ? players.playing : [];
    const contacts = await Promise.all(playing.map((member) => this.contactOf(member)));
    const admissions = roster.members
      .slice(match.founders)
      .map((member) => Signed.encode((match.member(member) as Admitted).signed));
    const time = this.time();
    return time.refusal ? time : { charter, admissions, contacts, ...time };
  }

  private time(): Partial<Welcome> {
    const nowMs = this.parts.nowMs();
    return nowMs === undefined ? { refusal: 'the match is not being played' } : { nowMs };
  }

  private async contactOf(member: number): Promise<Contact> {
    const { node, players } = this.parts;
    const id = players.ids[member];
    const known = await node.peerStore.get(id).catch(() => undefined);
    const addresses = id.equals(node.peerId)
      ? node.getMultiaddrs()
      : (known?.addresses.map(({ multiaddr }) => multiaddr) ?? []);
    return { member, addresses: addresses.slice(0, MOST_ADDRESSES).map(({ bytes }) => bytes) };
  }
}

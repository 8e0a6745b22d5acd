// The roster by peer id, as the user and the network know it.
import { publicKeyFromRaw } from '@libp2p/crypto/keys';
import type { PeerId } from '@libp2p/interface';
import { peerIdFromPublicKey } from '@libp2p/peer-id';
import { keyOf, type Bytes } from '../protocol/crypto.js';
import type { Referee } from '../referee/referee.js';
import type { Standing } from '../referee/standings.js';

export function idOfKey(publicKey: Bytes): PeerId {
  return peerIdFromPublicKey(publicKeyFromRaw(publicKey));
}

/** A player that is admitted again has several places, and plays the last. */
export class Players {
  private readonly known: PeerId[] = [];
  private readonly places = new Map<string, number[]>();
  private readonly applications = new Set<string>();

  constructor(private readonly referee: Referee) {}

  /** By place. */
  get ids(): readonly PeerId[] {
    const { match, roster } = this.referee;
    for (let place = this.known.length; place < roster.size; place++) {
      const { publicKey, link } = match.member(place);
      const id = idOfKey(publicKey);
      this.known.push(id);
      // An admitter that gives one application a second place must not unseat the player from its first.
      const application = keyOf(publicKey) + keyOf(link);
      if (this.applications.has(application)) continue;
      this.applications.add(application);
      this.places.set(id.toString(), [...(this.places.get(id.toString()) ?? []), place]);
    }
    return this.known;
  }

  /** The places of those who play now, this node's included. */
  get playing(): number[] {
    const { referee } = this;
    const { roster } = referee;
    return roster.members.filter(
      (place) =>
        roster.isPresent(place, referee.epoch) &&
        !roster.isLeaver(place) &&
        this.isCurrent(place) &&
        !this.isConvicted(place),
    );
  }

  idOf(place: number): string {
    return this.ids[place].toString();
  }

  placeOf(id: string): number | undefined {
    return this.placesOf(id).at(-1);
  }

  isCurrent(place: number): boolean {
    return this.placeOf(this.idOf(place)) === place;
  }

  /** Whether its player has been, in any of its places. */
  isConvicted(place: number): boolean {
    const places = [place, ...this.placesOf(this.idOf(place))];
    return places.some((one) => this.referee.standings.isConvicted(one));
  }

  standingOf(place: number): Standing {
    return this.isConvicted(place) ? 'convicted' : this.referee.standings.of(place);
  }

  private placesOf(id: string): number[] {
    return (this.ids.length > 0 && this.places.get(id)) || [];
  }
}

import type { Cadence } from '../protocol/cadence.js';
import { admissionsOf, hashOfUpdates } from '../protocol/envelope.js';
import { Segment } from '../protocol/generated/wire.js';
import type { Referee } from '../referee/referee.js';
import type { Draft } from './author.js';
import type { Mover, MoverContext, Stored } from './mover.js';
import type { PeerStore } from './store.js';

export function moverContext(referee: Referee, stored?: Stored): MoverContext {
  const { match, self, roster, archive, snapshots } = referee;
  const own = archive.history(self);
  const lastEpoch = Math.min(own.next - 1, match.finalEpochOf(self), roster.lastPlayedBy(self));
  return {
    last: own.get(lastEpoch)?.segment,
    snapshot: snapshots.ownAt(lastEpoch + 1),
    citable: (epoch) => referee.citable(epoch).filter(({ author }) => author !== self),
    stored,
  };
}

/** Plays what is left of the epoch, and makes it the next link of the peer's chain. Nothing once its play is over. */
export function writeSegment(
  { match, self, roster, archive, snapshots }: Referee,
  store: PeerStore,
  mover: Mover,
  epoch: number,
  cadence?: Cadence,
): Pick<Draft, 'segment' | 'claim' | 'retired'> {
  if (match.open && epoch > roster.lastPlayedBy(self)) return { retired: true };
  const [firstTick, due] = [match.schedule.firstTick(epoch), match.ticksDueIn(self, epoch)];
  if (due === 0) return {};
  mover.advanceTo(firstTick + due - 1);
  const states = cadence?.among(firstTick, due).map((tick) => mover.stateAt(tick)) ?? [];
  const { body, cited, claim, snapshot } = mover.close(epoch);
  if (snapshot) {
    store.snapshot(epoch + 1, snapshot);
    snapshots.keepOwn(epoch + 1, snapshot);
  }
  const segment = Segment.encode({
    previous: archive.history(self).get(epoch - 1)?.hash,
    body,
    citations: cited.map(({ header }) => header),
    admissions: admissionsOf(cited),
    updateRate: cadence?.perSecond,
    updatesHash: hashOfUpdates(match, states),
  });
  return { segment, claim };
}

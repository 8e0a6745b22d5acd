// Honest peers end with one podium, whatever a player keeps back, forks or invents.
import { describe, expect, it } from 'vitest';
import { RaceMover } from '../../games/race/mover.js';
import { stepped } from '../../games/race/physics/step.js';
import { honestAuthor, NOTHING_SAID } from '../../peer/author.js';
import { encodePacket } from '../../protocol/codec.js';
import { Segment } from '../../protocol/generated/wire.js';
import { openPacket } from '../../protocol/packet.js';
import { isOutgoing, later } from '../../sim/adversaries/intercept.js';
import { PADDED_HOPPER } from '../soak/fuzz-packets.js';
import { convicted, stage } from '../support/matches.js';
import { ownSegment, scripted, tampering } from '../support/tampering.js';

const ROGUE = 0;
const isRogue = (_, peer) => peer === ROGUE;

const scenarioWith = ({ network = {}, referees = {}, ...rest } = {}) => ({
  peers: 8,
  duration: 6,
  game: { tick_rate: 10 },
  ...rest,
  network: { signatures: 'modelled', ...network },
  referees: { sample_rate: 0, ...(network.sectors && { keepers: 3 }), ...referees },
});

/** The different podiums with which the peers from `first` on end, each as a list of peers. */
function podiums({ notes, peers }, first = ROGUE + 1) {
  const last = (node) => notes.findLast((note) => note.what === 'podium' && note.node === node);
  const all = [...peers.keys()]
    .slice(first)
    .map((node) => last(node)?.places.map(({ peer }) => peer) ?? []);
  return [...new Map(all.map((places) => [places.join(), places])).values()];
}

it('a mover that pushes another last segment to half of the peers is convicted', async () => {
  let last;
  const forking = tampering((effect, self) => {
    const { segment, epoch } = ownSegment(effect, self) ?? {};
    if (segment && epoch < 5) last = segment;
    if (epoch !== 5 || effect.type !== 'publish') return [effect];
    const { match, roster } = self;
    const coasting = { advance: (from) => stepped(from, 0, match.game.limitsOf(ROGUE)) };
    const { body, claim } = new RaceMover(match, ROGUE, coasting, { last }).close(epoch);
    const twin = honestAuthor(
      match,
      roster[ROGUE].identity,
    )({
      ...NOTHING_SAID,
      epoch,
      claim,
      segment: Segment.encode({ previous: last.envelope.hash, body }),
    });
    return [
      { ...effect, to: [1, 2, 3] },
      { ...effect, to: [4, 5, 6, 7], bytes: twin.packet },
    ];
  }, isRogue);
  const played = await stage(scenarioWith({ referees: { podium: 'all' } }), forking);
  expect(convicted(played)).toEqual([ROGUE]);
  expect(podiums(played).map(({ length }) => length)).toEqual([7]);
});

describe.each([{}, { spread: 'relayed' }, { sectors: 'on' }])('on a network of %j', (network) => {
  it('a chain that is handed to one peer, when all have finished, is placed by all', async () => {
    const handing = tampering((effect, self) => {
      if (effect.type === 'send' && openPacket(self.match, effect.bytes).type === 'page') return [];
      if (ownSegment(effect, self)?.epoch !== 2) return [effect];
      const to = self.match.sectors?.keepersOf(ROGUE)[0] ?? 1;
      return self.nowMs > 3000
        ? []
        : [later(25_000, () => [{ type: 'send', to, bytes: effect.bytes }])];
    }, isRogue);
    const played = await stage(scenarioWith({ network, referees: { podium: 'all' } }), handing);
    expect(played.notes.some(({ what, atMs }) => what === 'finished' && atMs < 25_000)).toBe(true);
    expect(podiums(played).map(({ length }) => length)).toEqual([8]);
  });

  it.each([16.2, 30])(
    'a peer that crashes when play is over, and is back at %d s, has the podium',
    async (backS) => {
      const faults = [{ fault: 'crash', start: 16.1, duration: backS - 16.1 }];
      const played = await stage(scenarioWith({ duration: 14, network: { ...network, faults } }));
      expect(podiums(played, 0).map(({ length }) => length)).toEqual([3]);
    },
  );
});

it('a crowd of great scores with no chains pushes nobody off the podium', async () => {
  const claim = { pose: new Uint8Array(24), score: 9, scoreTick: 9 };
  const boasting = scripted(
    {
      2000: ({ sign }) => {
        const bytes = encodePacket({ leaders: { headers: [sign({ epoch: 1, claim }).header] } });
        return [{ type: 'publish', bytes, to: [50, 51, 52, 53] }];
      },
    },
    (peer) => peer < 50,
  );
  const absent = { handle: ({ type }) => (type === 'start' ? [{ type: 'done' }] : []) };
  const played = await stage(scenarioWith({ peers: 54, duration: 2 }), (machine, peer, ...rest) =>
    boasting(peer < 50 ? absent : machine, peer, ...rest),
  );
  expect(podiums(played, 50).map(({ length }) => length)).toEqual([3]);
});

it('a peer that goes on claiming a proof cannot keep the match from ending', async () => {
  const claiming = ({ others }) => [
    { type: 'publish', to: others, bytes: encodePacket({ notice: { convicted: [ROGUE] } }) },
  ];
  const script = Object.fromEntries(
    Array.from({ length: 30 }, (_, i) => [6000 + 3000 * i, claiming]),
  );
  const { notes } = await stage(scenarioWith(), scripted(script));
  expect(notes.findLast(({ what }) => what === 'finished').atMs).toBeLessThan(20_000);
});

it('with sectors, a chain passes from peer to peer, past those that serve nothing, and its mover serves only a few', async () => {
  let served = 0;
  const counting = tampering(
    (effect, { peer, match }) => {
      const sent = isOutgoing(effect) && openPacket(match, effect.bytes);
      if (sent?.type === 'page' && sent.envelopes[0].author === peer)
        served += [effect.to].flat().length;
      return [effect];
    },
    () => true,
  );
  const referees = { podium: 1, keepers: 8 };
  const corrupt_referees = [{ count: '20%', lie: 'acquit', relay: false }];
  const played = await stage(
    scenarioWith({
      peers: 150,
      duration: 2,
      network: { sectors: 'on' },
      referees,
      corrupt_referees,
    }),
    counting,
  );
  expect(podiums(played, 0).map(({ length }) => length)).toEqual([1]);
  expect(served).toBeLessThan(15);
});

it('places a chain of large states, though a late check took the state that its second page starts from', async () => {
  const [LATE, LOST] = [32, 38];
  const played = await stage(
    scenarioWith({
      peers: 4,
      duration: 8,
      game: { module: PADDED_HOPPER, tick_rate: 10, epoch: 0.2 },
      referees: { seats: 1, hidden_seats: 0, podium: 'all' },
    }),
    tampering((effect, self) => {
      const epoch = ownSegment(effect, self)?.epoch;
      return epoch === LOST || (epoch === LATE && self.nowMs < 7000) ? [] : [effect];
    }, isRogue),
  );
  expect(podiums(played).map((places) => places.length)).toEqual([4]);
});

// A mover that keeps one segment back gains nothing by it, and one that lost it loses nothing.
import { describe, expect, it } from 'vitest';
import { encodePacket } from '../../protocol/codec.js';
import { openPacket } from '../../protocol/packet.js';
import { convicted, stage } from '../support/matches.js';
import { ownSegment, tampering } from '../support/tampering.js';

const [MOVER, HOLE] = [0, 1];

const scenarioWith = (sectors, rest = {}) => ({
  peers: 12,
  duration: 12,
  game: { tick_rate: 10 },
  ...rest,
  network: { sectors, signatures: 'modelled', ...(sectors === 'on' && { witnesses: 12 }) },
  referees: {
    seats: 2,
    hidden_seats: 0,
    sample_rate: 0,
    ...(sectors === 'on' && { keepers: 3 }),
    ...rest.referees,
  },
});

/** The mover sends its segment for HOLE, alone or in a page, to nobody until `untilMs`. */
const withholding = (untilMs = Infinity) =>
  tampering(
    (effect, self) => {
      const isPage = effect.type === 'send' && openPacket(self.match, effect.bytes).type === 'page';
      const holds = isPage || ownSegment(effect, self)?.epoch === HOLE;
      return holds && self.nowMs < untilMs ? [] : [effect];
    },
    (_, peer) => peer === MOVER,
  );

const shownTo = ({ notes }, epoch) =>
  notes.filter((note) => note.what === 'holds' && note.mover === MOVER && note.epoch === epoch);
const podiums = ({ notes }) =>
  new Map(notes.flatMap(({ what, node, places }) => (what === 'podium' ? [[node, places]] : [])));
const placing = (played) =>
  [...podiums(played)].filter(
    ([node, places]) => node !== MOVER && places.some(({ peer }) => peer === MOVER),
  );

describe.each(['off', 'on'])('with sectors %s, a mover behind an old hole', (sectors) => {
  const scenario = scenarioWith(sectors, { referees: { podium: 'all' } });

  it('is neither shown nor placed, and is not convicted for it', async () => {
    const played = await stage(scenario, withholding());
    expect([shownTo(played, 0).length, shownTo(played, 10).length]).toEqual([11, 0]);
    expect(placing(played)).toEqual([]);
    expect([...podiums(played).values()].map(({ length }) => length >= 11)).toEqual(
      Array(12).fill(true),
    );
    expect(convicted(played)).toEqual([]);
  });

  it('is shown and placed again once it fills it', async () => {
    const played = await stage(scenario, withholding(8000));
    expect([shownTo(played, 11).length, placing(played).length]).toEqual([11, 11]);
    expect(played.metrics.false_suspicions).toBe(0);
  });

  it('is not cited', async () => {
    const crowded = scenarioWith(sectors, {
      physics: { bounds: [50, 50, 50], collisions: true },
      ships: { radius: 8 },
      referees: { podium: 0 },
    });
    const citations = async (wrap) => {
      let count = 0;
      const counting = tampering(
        (effect, self) => {
          const segment = ownSegment(effect, self)?.segment;
          if (segment?.cited.some(({ author, epoch }) => author === MOVER && epoch > 6)) count++;
          return [effect];
        },
        () => true,
      );
      await stage(crowded, (machine, ...rest) => counting(wrap(machine, ...rest), ...rest));
      return count;
    };
    expect(await citations((machine) => machine)).toBeGreaterThan(0);
    expect(await citations(withholding())).toBe(0);
  });
});

it.each(['off', 'on'])(
  'with sectors %s, a mover that sends only updates is soon not shown',
  async (sectors) => {
    const scenario = scenarioWith(sectors);
    scenario.network.update_rate = 5;
    const silent = tampering(
      (effect, self) => (ownSegment(effect, self)?.epoch >= HOLE ? [] : [effect]),
      (_, peer) => peer === MOVER,
    );
    const { notes } = await stage(scenario, silent);
    const seen = notes.filter(({ what, mover }) => what === 'sees' && mover === MOVER);
    expect(new Set(seen.map(({ node }) => node)).size).toBe(11);
    expect(seen.at(-1).atMs).toBeLessThan(6000);
  },
);

it('a keeper that invents a hole costs each witness a fetch, and hides nobody', async () => {
  const lying = tampering(
    (effect, { peer, match }) => {
      const isKeeper = match.sectors.keepersOf(MOVER).includes(peer);
      if (!isKeeper || effect.note?.what !== 'signed' || effect.note.epoch < 3) return [effect];
      const bytes = encodePacket({ hole: { author: MOVER, epoch: HOLE } });
      const to = match.everyone.filter((other) => other !== peer);
      return [effect, { type: 'publish', bytes, to }];
    },
    () => true,
  );
  const played = await stage(scenarioWith('on'), lying);
  for (const epoch of [5, 8, 11]) expect(shownTo(played, epoch)).toHaveLength(11);
  expect(played.notes.filter(({ what }) => what === 'suspected')).toEqual([]);
});

it('a crowd of great scores with no chains does not leave the podium empty', async () => {
  const { podium, peers } = await stage({
    peers: 20,
    duration: 2,
    game: { tick_rate: 10 },
    network: { signatures: 'modelled' },
    referees: { podium: 1 },
    cheaters: [{ count: 16, cheat: 'hop', hide: true, start: 1.1 }],
  });
  expect(podium).toEqual([{ peer: peers.findIndex(({ cheat }) => !cheat), score: 0 }]);
});

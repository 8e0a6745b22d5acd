import { expect, it } from 'vitest';
import { encodePacket } from '../../protocol/codec.js';
import { sealMotion } from '../../protocol/motion.js';
import { openTable } from '../peer/open-rig.js';

const range = (from, to) => Array.from({ length: to - from }, (_, i) => from + i);
const keepersOf = ({ referee }, mover) =>
  referee.match.sectors.keepersOf(mover, referee.presence.serves);
const absentFor = ({ referee: { roster } }) =>
  roster.members.filter((peer) => roster.isAbsent(peer));

it('keepers, stewards and seats follow a roster of which every founder but two goes', async () => {
  const { nodes, play } = await openTable({
    founders: 12,
    nodes: 24,
    keepers: 4,
    duration: 100,
    sampleRate: 0.5,
  });
  const cheater = 23;
  const stayed = nodes.filter(({ id }) => id < 2 || id >= 12);
  let keepers;
  await play([
    ...range(12, 24).map((node) => [3.3 * (node - 11), node, 'join']),
    ...range(2, 12).map((node) => [4 * node - 2.5, node, node % 2 ? 'leave' : 'vanish']),
    [80, cheater, 'cheat'],
    [
      79.5,
      0,
      () =>
        void (keepers = stayed.map((node) => range(12, 24).map((mover) => keepersOf(node, mover)))),
    ],
  ]);
  const honest = stayed.filter(({ id }) => id !== cheater);
  expect(new Set(keepers.map(String)).size).toBe(1);
  expect(keepers[0].flat().filter((keeper) => keeper >= 2 && keeper < 12)).toEqual([]);
  for (const node of honest) {
    expect(node.about('convicted')).toEqual([cheater]);
    expect(node.about('suspected').filter((peer) => peer >= 12 || peer % 2 || peer < 2)).toEqual(
      [],
    );
    expect(node.said('dropped')).toEqual([]);
    expect(node.podium).toEqual(honest[0].podium);
    expect(node.said('holds').filter(({ epoch }) => epoch === 75).length).toBeGreaterThanOrEqual(4);
  }
  expect(honest[0].podium).toHaveLength(3);
  const votes = nodes
    .flatMap((node) => node.said('voted'))
    .filter(({ epoch }) => epoch >= 50 && epoch < 80);
  const audited = new Set(votes.map(({ mover, epoch }) => `${mover}/${epoch}`)).size / (14 * 30);
  // Three standard deviations.
  expect(Math.abs(audited - 0.5)).toBeLessThan(0.074);
});

it('a keeper that reports a present member is refuted, and is not soon believed again', async () => {
  const { nodes, play, newMatch, identityOf } = await openTable({
    founders: 12,
    keepers: 4,
    duration: 20,
  });
  const [liar] = newMatch().sectors.keepersOf(5);
  const stranger = range(0, 12).find(
    (peer) => peer !== 5 && !newMatch().sectors.keepersOf(5).includes(peer),
  );
  const report = (member, epoch) => () => {
    const { signed } = sealMotion(newMatch(), identityOf(member).signer, {
      member,
      epoch,
      absent: 5,
    });
    return [{ type: 'publish', bytes: encodePacket({ departure: { report: signed } }) }];
  };
  await play([
    [5.2, liar, report(liar, 4)],
    [10.2, liar, report(liar, 9)],
    [12.2, stranger, report(stranger, 11)],
  ]);
  const news = nodes.flatMap((node) => node.said('roster'));
  expect(news.filter(({ change }) => change === 'absent').length).toBeGreaterThan(0);
  expect(Math.max(...news.map(({ s }) => s))).toBeLessThan(5.5);
  expect(nodes.flatMap(absentFor)).toEqual([]);
  expect(nodes.flatMap((node) => node.about('suspected'))).toEqual([]);
});

it.each([[[3]], [range(0, 4)], [range(0, 7)]])(
  'all hear each other again after %j were long cut off',
  async (cut) => {
    const { nodes, play } = await openTable({ founders: 14, keepers: 5, duration: 75 });
    const outages = [{ kind: 'partition', nodes: new Set(cut), startMs: 5000, endMs: 45_000 }];
    await play([], { conditions: { outages } });
    expect(nodes.flatMap(absentFor)).toEqual([]);
    expect(nodes.flatMap((node) => [...node.suspectedAtEnd, ...node.about('convicted')])).toEqual(
      [],
    );
    expect(new Set(nodes.map(({ podium }) => JSON.stringify(podium))).size).toBe(1);
  },
);

it('a member that was reported truly, and came back, is reported again when it goes for good', async () => {
  const { nodes, play } = await openTable({
    founders: 8,
    keepers: 2,
    duration: 46,
    podium: 0,
    sampleRate: 0,
  });
  await play([
    [2.5, 7, 'vanish'],
    [22, 7, 'return'],
    [28, 7, 'vanish'],
  ]);
  expect(nodes.slice(0, 7).map(absentFor)).toEqual(Array(7).fill([7]));
});

it('a liar’s reports reach no further than the members that it keeps, and no motions end the match', async () => {
  const { nodes, play, newMatch, identityOf } = await openTable({
    founders: 10,
    keepers: 2,
    duration: 8,
    podium: 0,
  });
  const match = newMatch();
  const motion = (member, fields) =>
    sealMotion(match, identityOf(member).signer, { member, ...fields }).signed;
  const reports = range(0, 8).map((absent) =>
    encodePacket({ departure: { report: motion(9, { epoch: 3, absent }) } }),
  );
  const motions = encodePacket({
    roster: { motions: range(2, 10).map((member) => motion(member, { epoch: 1 })) },
  });
  const lying = (node, nowMs) =>
    [...reports, ...reports, ...reports, motions].flatMap((bytes) =>
      node.tell({ type: 'packet', from: 9, bytes, gossip: true }, nowMs),
    );
  await play([[4.5, 1, lying]], { until: 6 });
  const absent = nodes[1].about('roster');
  expect(absent.length).toBeGreaterThan(0);
  expect(match.sectors.keptBy(9)).toEqual(expect.arrayContaining(absent));
  expect(nodes[1].said('ending')).toEqual([]);
});

it('a member that comes back after it was reported must show what it missed', async () => {
  const { nodes, play } = await openTable({
    founders: 12,
    keepers: 4,
    duration: 50,
    sampleRate: 0,
    podium: 0,
  });
  await play([
    [5.5, 7, 'vanish'],
    [29, 7, 'cheat'],
    [30, 7, 'return'],
    [30.001, 7, (node) => void (node.cheating = false)],
  ]);
  expect(nodes[0].said('roster')).toMatchObject([{ change: 'absent' }, { change: 'joined' }]);
  expect(nodes[0].about('convicted')).toEqual([7]);
});

it('a newcomer asks for earlier convictions as it arrives', async () => {
  const { nodes, play } = await openTable({ founders: 8, nodes: 9, keepers: 3, duration: 12 });
  await play([
    [1, 3, 'cheat'],
    [5.3, 8, 'join'],
  ]);
  // Its first envelope, and so its first round of requests, is at 8 s.
  expect(nodes[8].said('convicted').map(({ peer, s }) => [peer, s < 8.2])).toEqual([[3, true]]);
});

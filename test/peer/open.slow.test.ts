import { describe, expect, it } from 'vitest';
import { verifyEvidence } from '../../embed/proof-file.js';
import { honestAuthor, NOTHING_SAID } from '../../peer/author.js';
import { CatchUp } from '../../peer/catch-up.js';
import { encodePacket } from '../../protocol/codec.js';
import { Segment } from '../../protocol/generated/wire.js';
import { sealMotion } from '../../protocol/motion.js';
import { openOwnEnvelope, openPacket } from '../../protocol/packet.js';
import { encodeProof, equivocation, flawIn } from '../../referee/proof.js';
import { run } from '../support/matches.js';
import { openTable } from './open-rig.js';

const each = (nodes, read) => nodes.map(read);
const alike = (nodes, value) => Array(nodes.length).fill(value);
const cut = (node, start, end) => ({
  outages: [
    { kind: 'partition', nodes: new Set([node]), startMs: 1000 * start, endMs: 1000 * end },
  ],
});

function expectOnePodium(nodes, places = 3) {
  expect(nodes[0].podium).toHaveLength(places);
  expect(each(nodes, (node) => node.podium)).toEqual(alike(nodes, nodes[0].podium));
}

describe('a match with no duration', () => {
  it('ends when the admitter says, and convicts whoever cheats in its last two seconds', async () => {
    const { nodes, play } = await openTable({ sampleRate: 0, podium: 4 });
    const { timedOut } = await play([
      [10, 3, 'cheat'],
      [10.5, 0, 'end'],
    ]);
    const honest = nodes.slice(0, 3);
    expect(timedOut).toBe(false);
    expect(each(nodes, (node) => node.said('ending').at(-1).epoch)).toEqual(alike(nodes, 11));
    expect(each(honest, (node) => node.about('convicted'))).toEqual(alike(honest, [3]));
    expect(each(honest, (node) => node.about('suspected'))).toEqual(alike(honest, []));
    expectOnePodium(honest);
  });

  it('ranks a peer that hears of the end late by the same epoch as the rest', async () => {
    const { nodes, play } = await openTable({ podium: 4 });
    await play([[20.5, 0, 'end']], { conditions: cut(2, 20, 24.2) });
    expect(nodes[2].said('signed').filter(({ samples }) => samples > 0).length).toBeGreaterThan(22);
    expect(nodes.flatMap((node) => node.about('convicted'))).toEqual([]);
    expectOnePodium(nodes, 4);
  });

  it('is ended by most of the rest once the admitter has gone, and not by fewer or sooner', async () => {
    const { nodes, play } = await openTable({ founders: 6 });
    const { timedOut } = await play([
      [2, 1, 'end'],
      [2, 2, 'end'],
      [10, 0, 'vanish'],
      [30.5, 3, 'end'],
    ]);
    const rest = nodes.slice(1);
    expect(timedOut).toBe(false);
    expect(each(rest, (node) => node.said('ending').at(-1).epoch)).toEqual(alike(rest, 31));
    expect(each(rest, (node) => node.about('suspected'))).toEqual(alike(rest, [0]));
    expectOnePodium(rest);
  });
});

describe('the others’ motions', () => {
  const moving =
    ({ newMatch, identityOf }, member, epoch, ...to) =>
    () => {
      const { signed } = sealMotion(newMatch(), identityOf(member).signer, { member, epoch });
      return [{ type: 'publish', bytes: encodePacket({ roster: { motions: [signed] } }), to }];
    };

  it.each([
    ['has ended the match', [10.5, 0, 'end'], [11]],
    ['has vanished', [10.5, 0, 'vanish'], []],
  ])('cannot end the match in the past when the admitter %s', async (_, step, ends) => {
    const table = await openTable({ founders: 4 });
    const rewinding = [2, 3].map((node) => [15.2, node, moving(table, node, 3, 1)]);
    await table.play([step, ...rewinding], { until: 22 });
    expect(table.nodes[1].said('ending').map(({ epoch }) => epoch)).toEqual(ends);
  });

  it('lapse once the admitter is back', async () => {
    const { nodes, play } = await openTable({ founders: 4 });
    const script = [
      [10, 1, 'end'],
      [17, 2, 'leave'],
      [17, 3, 'leave'],
      [24.5, 0, 'end'],
    ];
    await play(script, { conditions: cut(0, 5, 12) });
    expect(nodes[1].said('ending').map(({ epoch }) => epoch)).toEqual([25]);
  });
});

it("asks for a player's one missing envelope before the many of those who have vanished", async () => {
  const { nodes, play } = await openTable({ founders: 5 });
  await play(
    [1, 2, 3].map((node) => [1.5, node, 'vanish']),
    { until: 14.7 },
  );
  const { referee } = nodes[0];
  const { envelopes } = new CatchUp(referee, () => 4).round(14).get(4);
  expect(envelopes).toHaveLength(32);
  expect(envelopes.map(({ author }) => author)).toContain(4);
});

describe('a newcomer', () => {
  it('asks the author in time, where gossip has lost the envelope before its own first', async () => {
    const { metrics } = await run({
      seed: 41,
      peers: 12,
      duration: 8.098,
      churn: { joins: 2.445, stay: 4.43, abrupt: 1 },
      game: { tick_rate: 10, epoch: 0.5 },
      network: { latency: 0.136, spread: 'relayed' },
    });
    expect(metrics).toMatchObject({ joined: 16, honest_suspected_share: 0 });
  });

  it('does not suspect a contact that had left properly, and never knew of it', async () => {
    const { nodes, play } = await openTable({ nodes: 5 });
    await play(
      [
        [2.5, 3, 'leave'],
        [5.2, 3, 'vanish'],
        [5.5, 4, 'join'],
        [12, 0, 'end'],
      ],
      // Its first request for the farewell is lost.
      { conditions: cut(4, 8.4, 8.7) },
    );
    expect(nodes[4].welcome.contacts).toContain(3);
    expect(nodes[4].about('suspected')).toEqual([]);
  });

  it('referees, is refereed, learns of earlier convictions, and can be placed', async () => {
    const { nodes, play, charter } = await openTable({ nodes: 7, updateRate: 10, podium: 9 });
    await play([
      [1, 3, 'cheat'],
      [6.3, 4, 'join'],
      [6.4, 5, 'join'],
      [12, 5, 'cheat'],
      [16.3, 6, 'join'],
      [25, 0, 'end'],
    ]);
    const honest = [0, 1, 2, 4, 6].map((id) => nodes[id]);
    expect(each(honest, (node) => node.about('convicted'))).toEqual(alike(honest, [3, 5]));
    expect(each(honest, (node) => node.about('suspected'))).toEqual(alike(honest, []));
    expect(honest.flatMap((node) => node.said('dropped'))).toEqual([]);
    expect(nodes[6].said('voted').length).toBeGreaterThan(10);
    expectOnePodium(honest, 5);
    const { proof } = nodes[6].said('convicted').find(({ peer }) => peer === 5);
    expect(verifyEvidence(charter, proof).file).toMatchObject({ peer: 5, offence: 'bad-segment' });
  });

  it('is heard of by a peer that was cut off as it was admitted', async () => {
    const { nodes, play } = await openTable({ nodes: 6, podium: 6 });
    const script = [
      [5.3, 4, 'join'],
      [6.3, 5, 'join'],
      [20, 0, 'end'],
    ];
    await play(script, { conditions: cut(2, 5, 9) });
    expect(each(nodes, (node) => node.suspectedAtEnd)).toEqual(alike(nodes, []));
    expectOnePodium(nodes, 6);
  });

  it('suspects nobody who left or vanished before its time', async () => {
    const { nodes, play } = await openTable({ founders: 5, nodes: 6 });
    await play([
      [2, 3, 'vanish'],
      [4, 4, 'leave'],
      [25, 5, 'join'],
      [40, 0, 'end'],
    ]);
    expect(nodes[5].about('suspected')).toEqual([]);
    expect(nodes[1].suspectedAtEnd).toEqual([3]);
  });

  it('comes back from its store, with updates, and is clear', async () => {
    const { nodes, play } = await openTable({ nodes: 6, updateRate: 10, podium: 6 });
    await play([
      [2, 4, 'join'],
      [9.55, 4, 'vanish'],
      [11, 3, 'leave'],
      [12, 5, 'join'],
      [50, 4, 'return'],
      [65, 0, 'end'],
    ]);
    const stayed = [0, 1, 2, 4, 5].map((id) => nodes[id]);
    expect(nodes.flatMap((node) => node.about('convicted'))).toEqual([]);
    expect(each(stayed, (node) => node.suspectedAtEnd)).toEqual(alike(stayed, []));
    expectOnePodium(stayed, 5);
  });
});

describe('a peer that goes', () => {
  it('properly is never suspected, takes no place, and is sent nothing more', async () => {
    const { nodes, play } = await openTable({ founders: 6, podium: 6, updateRate: 10 });
    await play([
      [5.5, 5, 'leave'],
      [30, 0, 'end'],
    ]);
    expect(nodes.flatMap((node) => node.about('suspected'))).toEqual([]);
    expect(nodes[5].said('finished').at(-1).s).toBeLessThan(10);
    expect(nodes[5].said('sees').at(-1).s).toBeLessThan(10);
    expect(nodes[1].said('roster')).toMatchObject([{ peer: 5, change: 'left' }]);
    expectOnePodium(nodes.slice(0, 5), 5);
  });

  it('is convicted for its last segment all the same', async () => {
    const { nodes, play } = await openTable();
    await play([
      [4, 3, 'cheat'],
      [5.01, 3, 'leave'],
      [12, 0, 'end'],
    ]);
    expect(nodes[1].about('convicted')).toEqual([3]);
  });

  it('leaves the audited share at the sample rate', async () => {
    const { nodes, play } = await openTable({ founders: 12, nodes: 16, sampleRate: 0.5 });
    await play([
      ...[4, 5, 6, 7].map((node) => [2, node, 'vanish']),
      ...[8, 9, 10, 11].map((node) => [2, node, 'leave']),
      ...[12, 13, 14, 15].map((node) => [node - 9, node, 'join']),
      [110, 0, 'end'],
    ]);
    const votes = nodes.flatMap((node) => node.said('voted'));
    const late = votes.filter(({ epoch }) => epoch >= 10 && epoch < 110);
    const audited = new Set(late.map(({ mover, epoch }) => `${mover}/${epoch}`)).size / (8 * 100);
    // Three standard deviations.
    expect(Math.abs(audited - 0.5)).toBeLessThan(0.053);
  });

  it('is found again after a partition that outlasts the wait for it', async () => {
    const { nodes, play } = await openTable({ founders: 5, podium: 5 });
    const script = [
      [20, 4, 'leave'],
      [110, 0, 'end'],
    ];
    await play(script, { conditions: cut(2, 5, 70) });
    const stayed = nodes.slice(0, 4);
    expect(nodes[1].said('roster').filter(({ peer }) => peer === 2)).toMatchObject([
      { change: 'absent' },
      { change: 'joined' },
    ]);
    expect(each(stayed, (node) => node.suspectedAtEnd)).toEqual(alike(stayed, []));
    expectOnePodium(stayed, 4);
  });

  it('and then plays on is convicted by the two headers', async () => {
    const { newMatch, identityOf, charter } = await openTable();
    const match = newMatch();
    const sign = (epoch, retired) =>
      openOwnEnvelope(
        match,
        honestAuthor(match, identityOf(2))({ ...NOTHING_SAID, epoch, retired }).packet,
      );
    const proof = encodeProof(equivocation(sign(5, true), sign(9, false)));
    expect(verifyEvidence(charter, proof).file.detail).toMatch(
      /^Peer \d+ retired in epoch 5, and played on\.$/,
    );
    for (const [early, late] of [
      [false, true],
      [true, true],
      [false, false],
    ])
      expect(flawIn(match, equivocation(sign(5, early), sign(9, late)))).toBeDefined();
  });
});

describe('a dishonest admitter', () => {
  const sending =
    (bytes, ...to) =>
    () => [{ type: 'publish', bytes, to }];
  const rosterOf = (...admissions) => encodePacket({ roster: { admissions } });
  const arriving = (index, admissions, contacts) => (node, nowMs) => {
    Object.assign(node, { index, welcome: { admissions, contacts } });
    return node.boot(nowMs);
  };

  it('that signs two rosters gets only a cheater convicted', async () => {
    const { nodes, play, admission } = await openTable({ founders: 6, nodes: 8, updateRate: 10 });
    const [one, other] = [admission(6, 6, 4), admission(7, 6, 5)];
    await play([
      [2, 0, sending(rosterOf(one), 1, 2, 3)],
      [2, 0, sending(rosterOf(other), 4, 5)],
      [2.1, 6, arriving(6, [one], [0, 1, 2, 3])],
      [2.1, 7, arriving(6, [other], [4, 5])],
      [40, 7, 'cheat'],
      [60, 0, 'end'],
    ]);
    expect([...new Set(nodes.flatMap((node) => node.about('convicted')))]).toEqual([7]);
    expect(nodes[1].about('convicted')).toEqual([]);
  });

  it('cannot pass one holder of a place off as the other, nor make a citation of either fail', async () => {
    const { nodes, play, admission, newMatch, identityOf } = await openTable({ nodes: 6 });
    const [one, other] = [admission(4, 4, 2), admission(5, 4, 2)];
    const script = [
      [0.2, 4, arriving(4, [one], [0, 1, 2, 3])],
      [0.2, 5, arriving(4, [other], [])],
    ];
    await play(script, { until: 9 });
    const signedBy = ({ referee }, epoch) => referee.archive.get(referee.self, epoch);
    const [a, b] = [signedBy(nodes[4], 5), signedBy(nodes[5], 5)];

    const { segment, fields } = signedBy(nodes[1], 7);
    const citing = (admissions) =>
      honestAuthor(
        newMatch(),
        identityOf(1),
      )({
        ...NOTHING_SAID,
        epoch: 7,
        claim: { pose: fields.pose, score: fields.score, scoreTick: fields.scoreTick },
        segment: Segment.encode({ ...segment.fields, citations: [a.header], admissions }),
      }).packet;
    for (const known of [[], [one], [other]]) {
      const isSound = (admissions) =>
        !openPacket(newMatch(known), citing(admissions)).envelope.malformedSegment;
      expect([[one], [], [other], [one, one]].map(isSound)).toEqual([true, false, false, false]);
    }

    const match = newMatch([one]);
    expect(openPacket(match, a.packet.slice()).envelope.authentic).toBe(true);
    for (const admissions of [[one], [other], [one, other], [other, one]]) {
      const exhibits = [a, b].map((envelope) => envelope.excerpt());
      const bytes = encodePacket({ proof: { offence: 'EQUIVOCATION', exhibits, admissions } });
      expect(flawIn(match, openPacket(match, bytes).proof)).toMatch('not what its author signed');
    }
  });

  it('that admits one key twice gets nobody convicted', async () => {
    const { nodes, play, admission } = await openTable({ nodes: 5 });
    const [first, again, founder] = [admission(4, 4, 4), admission(4, 5, 4), admission(1, 6, 4)];
    await play([
      [2, 0, sending(rosterOf(first, again, founder), 1, 2, 3)],
      [2.1, 4, arriving(4, [first], [0, 1, 2, 3])],
      [25, 0, 'end'],
    ]);
    expect(nodes[2].referee.roster.size).toBe(7);
    expect(nodes.flatMap((node) => node.about('convicted'))).toEqual([]);
    expectOnePodium(nodes);
  });

  it('cannot give a player that comes back another roster than the one that it stored', async () => {
    const { nodes, play, admission } = await openTable({ nodes: 7 });
    const script = [
      [0.2, 4, 'join'],
      [0.4, 5, 'join'],
    ];
    await play(script, { until: 4 });
    nodes[5].welcome.admissions[0] = admission(6, 4, 2);
    expect(() => nodes[5].boot(4000)).toThrow('the stored admission of member 4');
  });

  it('gives a key with two places one on the podium', async () => {
    const { nodes, play, admission } = await openTable({ founders: 2, nodes: 3, podium: 4 });
    const again = admission(1, 2, 2);
    // The third machine holds the second's key.
    const twin = (node, nowMs) => ((node.key = 1), arriving(2, [again], [0])(node, nowMs));
    await play([
      [0.2, 2, twin],
      [8, 0, 'end'],
    ]);
    expect(nodes[0].referee.archive.get(2, 9).segment).toBeDefined();
    expect(nodes[0].podium).toHaveLength(2);
  });

  it('that backdates the end, or gives two, gets nobody convicted, and all settle on the sooner', async () => {
    const { nodes, play, newMatch, identityOf } = await openTable({ founders: 5, updateRate: 10 });
    const ending = (epoch) => {
      const { signed } = sealMotion(newMatch(), identityOf(0).signer, { member: 0, epoch });
      return encodePacket({ roster: { motions: [signed] } });
    };
    const { timedOut } = await play([
      [20.4, 0, sending(ending(19), 1, 2)],
      [21.7, 0, sending(ending(7), 3)],
    ]);
    expect(timedOut).toBe(false);
    expect(nodes.flatMap((node) => node.about('convicted'))).toEqual([]);
    expect(each(nodes, (node) => node.said('ending').at(-1).epoch)).toEqual(alike(nodes, 7));
    expectOnePodium(nodes);
  });
});

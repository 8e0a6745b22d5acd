// The protocol, as short stories. Each line is what one honest peer sees or concludes.
import { expect, it } from 'vitest';
import { intercept } from '../../sim/adversaries/intercept.js';
import { stage } from '../support/matches.js';

/** What was said of the cheater's segments, and the convictions as the first honest peer saw them. */
async function transcript(scenario, wrap = undefined) {
  const referees = { podium: 0, ...scenario.referees };
  const { notes, peers } = await stage(
    { network: { latency: '100 ms' }, ...scenario, referees },
    wrap,
  );
  const name = (peer) => `${peers[peer].cheat ? 'cheater' : (peers[peer].lie ?? 'honest')}#${peer}`;
  const watcher = peers.findIndex(({ role }) => role === 'honest');
  return notes
    .flatMap(({ what, node, atMs, mover, epoch, vote, peer }) => {
      const at = `${(atMs / 1000).toFixed(1)} s`;
      if (what === 'convicted' && node === watcher)
        return `${at}  ${name(node)} convicts ${name(peer)}`;
      if (!peers[mover]?.cheat) return [];
      if (what === 'called' && scenario.referees.sample_rate < 1)
        return `${at}  ${name(node)} calls an audit of epoch ${epoch}`;
      if (what !== 'voted') return [];
      return `${at}  ${name(node)} votes, on epoch ${epoch}: ${vote.firstBadTick ? `violation at tick ${vote.firstBadTick}` : 'clean'}`;
    })
    .join('\n');
}

const jump = { cheat: 'teleport', start: '0.5 s', every: 'once' };
const outnumbered = {
  peers: 4,
  duration: 1,
  cheaters: [jump],
  corrupt_referees: [{ count: 2, lie: 'acquit' }],
};

it('one honest referee against two liars is enough', async () => {
  expect(await transcript({ ...outnumbered, referees: { tally: 'proof' } })).toMatchInlineSnapshot(`
    "1.1 s  honest#3 votes, on epoch 0: violation at tick 20
    1.1 s  honest#3 convicts cheater#1
    2.0 s  acquit#0 votes, on epoch 0: clean
    2.0 s  acquit#2 votes, on epoch 0: clean
    2.1 s  honest#3 convicts acquit#0
    2.1 s  honest#3 convicts acquit#2"
  `);
});

it('under a majority tally, the same liars convict the honest referee', async () => {
  expect(await transcript({ ...outnumbered, referees: { tally: 'majority' } }))
    .toMatchInlineSnapshot(`
      "1.1 s  honest#3 votes, on epoch 0: violation at tick 20
      2.0 s  acquit#0 votes, on epoch 0: clean
      2.0 s  acquit#2 votes, on epoch 0: clean
      3.0 s  honest#3 convicts honest#3"
    `);
});

it('with sampling, a seat whose coin fires votes on receipt, before its call is out', async () => {
  const scenario = {
    peers: 4,
    duration: 1,
    cheaters: [jump],
    referees: { seats: 2, hidden_seats: 0, sample_rate: 0.75 },
  };
  expect(await transcript(scenario)).toMatchInlineSnapshot(`
    "1.1 s  honest#0 votes, on epoch 0: violation at tick 20
    1.1 s  honest#0 convicts cheater#1
    1.1 s  honest#3 votes, on epoch 0: violation at tick 20
    2.0 s  honest#0 calls an audit of epoch 0
    2.0 s  honest#3 calls an audit of epoch 0"
  `);
});

it('a conviction reopens the past, and convicts a committee that lied as one', async () => {
  const scenario = {
    seed: 3,
    peers: 5,
    duration: 4,
    cheaters: [{ cheat: 'drift', start: 0 }],
    corrupt_referees: [{ count: 3, lie: 'acquit' }],
    referees: { seats: 1, hidden_seats: 0 },
  };
  expect(await transcript(scenario)).toMatchInlineSnapshot(`
    "2.0 s  acquit#4 votes, on epoch 0: clean
    2.1 s  honest#2 votes, on epoch 1: violation at tick 50
    2.1 s  honest#2 convicts cheater#0
    2.1 s  honest#2 convicts acquit#4"
  `);
});

it('a segment held back until the calls are out is checked by everyone', async () => {
  const scenario = { peers: 4, duration: 1, cheaters: [jump], referees: { sample_rate: 0 } };
  expect(await transcript(scenario)).toBe('');
  const holdBack = (machine, peer, { participants }) =>
    participants.roster[peer].cheating
      ? intercept(machine, {
          rewrite: (effect) => [
            effect.type === 'timer' ? { ...effect, atMs: Math.max(effect.atMs, 2200) } : effect,
          ],
        })
      : machine;
  expect(await transcript(scenario, holdBack)).toMatchInlineSnapshot(
    `"2.3 s  honest#0 convicts cheater#1"`,
  );
});

it('with nothing sampled, the podium still convicts a cheater that would be placed', async () => {
  const referees = { sample_rate: 0, podium: 'all' };
  expect(
    await transcript({ peers: 4, duration: 1, cheaters: [jump], referees }),
  ).toMatchInlineSnapshot(`"1.5 s  honest#0 convicts cheater#1"`);
});

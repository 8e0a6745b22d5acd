// Matches in which no honest peer owes another anything that it does not give.
import { expect, it } from 'vitest';
import { keyOf } from '../../protocol/crypto.js';
import { MissingSegments } from '../../referee/missing-segments.js';
import { stage } from '../support/matches.js';
import { scripted } from '../support/tampering.js';

const playing = ({ network = {}, referees = {}, ...rest }, wrap = undefined) =>
  stage(
    {
      peers: 12,
      duration: 20,
      game: { tick_rate: 10 },
      ...rest,
      network: { signatures: 'modelled', ...network },
      referees: { sample_rate: 0.8, podium: 0, ...referees },
    },
    wrap,
  );
const suspicions = ({ notes }) => notes.filter(({ what }) => what === 'suspected');
const sectored = (network) => ({
  network: { sectors: 'on', ...network },
  referees: { keepers: 4 },
});
const restart = { faults: [{ fault: 'crash', count: 3, start: 5.2, duration: 0.3 }] };

it.each([
  ['a quick restart', { network: restart }],
  ['a quick restart, with sectors', sectored(restart)],
  [
    'a clock that is a little behind, with sectors',
    sectored({
      faults: [{ fault: 'clock-skew', count: 3, start: 0, duration: 100, offset: '-45 ms' }],
    }),
  ],
  [
    'a crowd whose company changes',
    {
      ...sectored({ witnesses: 2 }),
      physics: { bounds: [300, 300, 100], collisions: true },
      ships: { radius: 8 },
    },
  ],
])('nobody is suspected for %s', async (_, scenario) => {
  expect(suspicions(await playing(scenario))).toEqual([]);
});

it('accusations of segments that were never signed call no audit, and fall on their sender', async () => {
  const inventing = ({ sign, others }) => {
    const votes = others.map((author) => ({
      subject: { author, epoch: 1, hash: new Uint8Array(32).fill(author) },
      vote: { firstBadTick: 11 },
      checksum: new Uint8Array(8),
    }));
    return [{ type: 'publish', to: others, bytes: sign({ epoch: 1, urgent: true, votes }).votes }];
  };
  const played = await playing(
    { duration: 6, referees: { sample_rate: 0 } },
    scripted({ 2000: inventing }),
  );
  expect(played.notes.filter(({ what }) => what === 'checked')).toEqual([]);
  expect(new Set(suspicions(played).map(({ peer, reason }) => `${peer} ${reason}`))).toEqual(
    new Set(['0 unfetchable']),
  );
});

it('a voter that had left when it was asked for a segment is not blamed for its silence', () => {
  const [STAYER, LEAVER] = [1, 2];
  const blamed = [];
  const records = { epoch: 6, roster: { isLeaver: (peer) => peer === LEAVER } };
  const missing = new MissingSegments(records, (voter) => blamed.push(voter));
  const header = keyOf(Uint8Array.of(7));
  const votes = [STAYER, LEAVER].map((author) => ({ envelope: { author }, ballot: { header } }));
  missing.add({ mover: 0, epoch: 3, votes }, { header });
  while (missing.size > 0) Array.from(missing.requests());
  expect(blamed).toEqual([STAYER]);
});

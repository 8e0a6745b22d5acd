import { expect, it } from 'vitest';
import { contestAt } from '../../lab/sweep/winners.js';

const SOUND = { cheaters: 3, detection_p95_s: 2, timely_share: 1, update_delay_p95_s: 0.1 };
const contest = (peers, central = {}) =>
  contestAt({
    metrics: { ...SOUND, ...peers },
    baselines: { central: { metrics: { ...SOUND, ...central } } },
  });

it.each([
  [0.05, ['peers']],
  [0.095, ['peers', 'central']],
  [0.105, ['central', 'peers']],
  [0.2, ['central']],
])(
  'at an update delay of %d s against 0.1 s, the winners are %j',
  (update_delay_p95_s, winners) => {
    expect(contest({ update_delay_p95_s }).winners).toEqual(winners);
  },
);

it.each([
  [{ false_convictions: 1 }, 'convicts innocents'],
  [{ stolen_places: 1 }, 'places are stolen'],
  [{ desync_share: 0.1 }, 'worlds differ'],
  [{ detection_p95_s: 11 }, 'cheaters last too long'],
  [{ detection_p95_s: null }, 'cheaters last too long'],
  [{ busiest_node_check_share: 1.1 }, 'checks pile up'],
  [{ timely_share: 0.98 }, 'ticks come late'],
])('the quickest does not win with %j', (metrics, failure) => {
  const { winners, failures } = contest({ update_delay_p95_s: 0.01, ...metrics });
  expect([winners, failures.get('peers')]).toEqual([['central'], failure]);
});

it('holds where nobody could cheat, and has no winner where none holds', () => {
  expect(contest({ cheaters: 0, detection_p95_s: null }).winners).toContain('peers');
  expect(contest({ stolen_places: 1 }, { stolen_places: 1 }).winners).toEqual([]);
});

import { expect, it } from 'vitest';
import { convicted, finished } from '../../viewer/page/pilot/notices.js';
import { pageFor } from './browser.js';
import { ENDLESS, eventually, watch } from './live.js';

const PHONE = { viewport: { width: 320, height: 480 }, deviceScaleFactor: 0.25, hasTouch: true };

it('is flown by touch and by key, outlives its socket, and is caught cheating', async (context) => {
  const { url, token, humanInputs, get, stop } = await watch(context, {
    ...ENDLESS,
    humans: 2,
    corrupt_referees: [{ lie: 'acquit', start: 0 }],
  });
  const page = await pageFor(context, url, PHONE);
  await page.addInitScript(() => {
    globalThis.WebSocket = class extends WebSocket {
      constructor(address) {
        super(address);
        (globalThis.sockets ??= []).push(this);
      }
    };
  });
  await page.goto(`${url}pilot#${token}`);
  await page.getByText('The computer is flying').waitFor();
  await page.locator('#pointer').waitFor();
  const peer = Number((await page.textContent('#ship')).replace('Peer ', ''));
  const humanInput = humanInputs.get(peer);
  /** Metres a second, as the pilot sees them. */
  const motion = async () => {
    const [x, y, up] = (await get(`peers/${peer}`)).velocity;
    const [cos, sin] = [Math.cos(humanInput.heading), Math.sin(humanInput.heading)];
    return { forward: x * cos + y * sin, right: x * sin - y * cos, up };
  };
  const going = (way, sign) =>
    eventually(async () => sign * (await motion())[way]).toBeGreaterThan(8);

  // Two thumbs, neither where its stick rests.
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...points) =>
    session.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
    });
  await touch('touchStart', [30, 200], [290, 220]);
  await touch('touchMove', [130, 200], [290, 120]);
  await eventually(() => humanInput.sticks).toEqual({ right: 1, forward: 0, up: 1, turn: 0 });
  await Promise.all([going('right', 1), going('up', 1)]);
  await touch('touchEnd');
  await eventually(() => humanInput.sticks).toEqual({ right: 0, forward: 0, up: 0, turn: 0 });

  await page.evaluate(() => globalThis.sockets[0].close());
  await eventually(() => humanInput.sticks).toBeUndefined();
  await page.keyboard.down('s');
  await eventually(() => humanInput.sticks?.forward).toBe(-1);
  await going('forward', -1);
  expect(await page.evaluate(() => globalThis.sockets.length)).toBeGreaterThan(1);
  const { heading } = humanInput;
  await page.keyboard.down('ArrowLeft');
  await eventually(() => humanInput.heading).toBeGreaterThan(heading + 0.1);
  expect(await get('marks')).toEqual([]);

  await page.tap('#cheat');
  await page.getByText('voted falsely on your flight, and fell with you').waitFor();
  expect(await page.textContent('#notice')).toContain('4 of 5 referees voted “violation”');
  expect(await page.textContent('#standing')).toBe('convicted');
  await page.tap('#again');
  await page.locator('#standing', { hasText: 'clear' }).waitFor();

  expect((await stop()).peers[peer]).toMatchObject({ role: 'cheater', standing: 'convicted' });
});

it('tells the pilot who won', () => {
  const podium = [4, 2, 0, 1].map((peer, place) => ({ peer, score: 9 - place }));
  const { title, facts } = finished(podium, 2);
  expect([title, ...facts.map(({ text }) => text)]).toEqual([
    'The race is over',
    '1. Peer 4, with 9',
    '2. You, with 8',
    '3. Peer 0, with 7',
  ]);
  expect(finished(podium, 4).title).toBe('You won');
});

it('counts a vote of "clean" that came after the conviction', () => {
  const votes = [
    { peer: 1, vote: { outcome: 'violation', true: true } },
    { peer: 2, vote: { outcome: 'clean', true: false } },
  ];
  const verdict = (peer, committee) => ({
    peer,
    detail: '',
    segment: { mover: 0, epoch: 3, committee },
  });
  const own = verdict(0, votes.slice(0, 1));
  expect(convicted(own, [own, verdict(2, votes)]).facts[0].text).toContain('1 of 2 referees');
});

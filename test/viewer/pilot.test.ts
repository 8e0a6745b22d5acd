import { expect, it } from 'vitest';
import { convicted, finished } from '../../viewer/page/pilot/notices.js';
import { onRim } from '../../viewer/page/pilot/rim.js';
import { dropTimers, pageFor } from './browser.js';
import { ENDLESS, eventually, watch } from './live.js';

const PHONE = { viewport: { width: 320, height: 480 }, deviceScaleFactor: 0.25, hasTouch: true };
const AT_REST = { right: 0, forward: 0, up: 0, turn: 0 };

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
  // A page that stalls hands its ship to the computer, until a stick moves.
  await eventually(() => humanInput.sticks ?? AT_REST).toEqual(AT_REST);

  const sockets = await page.evaluate(() => {
    globalThis.sockets.at(-1).close();
    return globalThis.sockets.length;
  });
  await eventually(() => humanInput.sticks).toBeUndefined();
  await page.keyboard.down('s');
  await eventually(() => humanInput.sticks?.forward).toBe(-1);
  await going('forward', -1);
  expect(await page.evaluate(() => globalThis.sockets.length)).toBeGreaterThan(sockets);
  const { heading } = humanInput;
  await page.keyboard.down('ArrowLeft');
  await eventually(() => humanInput.heading).toBeGreaterThan(heading + 0.1);
  expect(await get('marks')).toEqual([]);

  await page.tap('#cheat');
  await page.getByText('voted falsely on your flight, and fell with you').waitFor();
  expect(await page.textContent('#notice')).toContain('4 of 5 referees voted “violation”');
  expect(await page.textContent('#standing')).toBe('convicted');
  expect(await page.textContent('#notice p')).toMatch(/^At [\d.]+ s peer \d is 20.0 m from where/);

  await page.setViewportSize({ width: 640, height: 320 });
  const [card, again] = await Promise.all(
    ['#notice', '#again'].map((part) => page.locator(part).boundingBox()),
  );
  expect(Math.max(card.y + card.height, again.y + again.height)).toBeLessThanOrEqual(320);

  // Two taps take one ship, and the two who are convicted count for no place.
  const boardings = [];
  page.on('request', (request) => request.url().endsWith('/pilots') && boardings.push(request));
  await page.$eval('#again', (button) => [button.click(), button.click()]);
  await page.locator('#standing', { hasText: 'clear' }).waitFor();
  await page.$eval('#again', (button) => button.click());
  await page.locator('#place', { hasText: '/4' }).waitFor();
  expect(boardings).toHaveLength(1);

  expect((await stop()).peers[peer]).toMatchObject({ role: 'cheater', standing: 'convicted' });
  await page.getByText('The match was stopped early').waitFor();
  expect(await page.textContent('#notice')).toContain('There is no podium');
});

it('says when its ship has gone to someone else, and shows nothing of the next pilot', async (context) => {
  const { url, token, post, get } = await watch(context, { ...ENDLESS, humans: 1 });
  const page = await pageFor(context, url, PHONE);
  await page.goto(`${url}pilot#${token}`);
  await page.getByText('The computer is flying').waitFor();
  await page.evaluate(() => Object.defineProperty(document, 'hidden', { value: true }));
  let next;
  await eventually(async () => (next = await post('pilots', token)).status).toBe(200);
  await post('controls', next.key, { cheat: true });
  await eventually(async () => (await get('verdicts')).length).toBe(1);
  await page.getByText('Your ship has gone to someone else').waitFor();
  expect(await page.innerText('header')).toMatch(/^No ship/);
  expect(await page.textContent('#standing')).toBe('');
});

it('sends no controls to a server that has stalled, until it is heard again', async (context) => {
  const { url, token, humanInputs } = await watch(context, { ...ENDLESS, humans: 1 });
  const page = await pageFor(context, url, PHONE);
  let stalled = false;
  await dropTimers(page, 10_000);
  await page.routeWebSocket(/stream/, (socket) =>
    socket.connectToServer().onMessage((message) => stalled || socket.send(message)),
  );
  await page.goto(`${url}pilot#${token}`);
  await page.getByText('The computer is flying').waitFor();
  const [humanInput] = humanInputs.values();
  await page.keyboard.down('s');
  await eventually(() => humanInput.sticks?.forward).toBe(-1);
  stalled = true;
  await page.getByText('The connection has stalled').waitFor();
  await eventually(() => humanInput.sticks).toBeUndefined();
  stalled = false;
  await eventually(() => humanInput.sticks?.forward).toBe(-1);
});

it('has its verdict and the podium after a reload at the end', async (context) => {
  const scenario = { ...ENDLESS, duration: 3, humans: 1 };
  // The match waits until the ship has been boarded, and has cheated.
  let boarding;
  const { url, token, run } = await watch(context, scenario, {}, async ({ token, post }) => {
    const { peer, key } = await post('pilots', token);
    await post('controls', key, { cheat: true });
    boarding = { peer, key };
  });
  const { result } = await run;
  const page = await pageFor(context, url, PHONE);
  await page.addInitScript(
    ([name, value]) => sessionStorage.setItem(name, value),
    [`boarding/${token}`, JSON.stringify(boarding)],
  );
  await page.goto(`${url}pilot#${token}`);
  await page.getByText('is 20.0 m from').waitFor();
  await page.locator('#time', { hasText: '0:00' }).waitFor();
  expect(await page.textContent('#standing')).toBe('convicted');
  expect(await page.locator('#facts li').allTextContents()).toEqual(
    result.podium.map(({ peer, score }) =>
      expect.stringContaining(`: peer ${peer}, with ${score} target`),
    ),
  );
  expect([await page.isVisible('nav a'), await page.isVisible('#again')]).toEqual([true, false]);

  const late = await pageFor(context, url, PHONE, /40\d/);
  await late.goto(`${url}pilot#${token}`);
  await late.getByText('The race is over').waitFor();
  await late.getByText(`First: peer ${result.podium[0].peer}`).waitFor();
});

it('keeps the arrow to a target off the cheat button, at any angle and size', () => {
  for (const [width, height] of [
    [320, 480],
    [360, 640],
    [390, 844],
    [640, 320],
  ]) {
    const top = height - (width < height ? 224 : 72);
    const button = { left: width / 2 - 60, right: width / 2 + 60, top, bottom: top + 48 };
    for (let angle = 0; angle < 6.3; angle += 0.05) {
      const { x, y } = onRim(angle, { width, height }, button);
      const beside = x + 32 <= button.left || x - 32 >= button.right;
      expect(beside || y + 30 <= button.top || y - 12 >= button.bottom).toBe(true);
    }
  }
});

it('tells the pilot who won', () => {
  const podium = [4, 2, 0, 1].map((peer, place) => ({ peer, score: 9 - place }));
  const { title, facts } = finished({ podium }, 2);
  expect([title, ...facts.map(({ text }) => text)]).toEqual([
    'The race is over',
    'First: peer 4, with 9 targets',
    'Second: you, with 8 targets',
    'Third: peer 0, with 7 targets',
  ]);
  expect(finished({ podium }, 4).title).toBe('You won');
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

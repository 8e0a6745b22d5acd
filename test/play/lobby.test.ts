// Whether a newcomer to the browser game joins or founds, given what the one other tab answers each time.
import '../../dist/index.js';
import { lpStream, streamPair } from '@libp2p/utils';
import { expect, it, vi } from 'vitest';
import { Lobby } from '../../examples/hopper-web/lobby.js';

const OTHER = '12D3KooWD3eckifWpRn9wQpMG9R9hX3sD158z7EqHWmweQAJU5SA';
const ANSWERS = {
  founding: { doing: 'founding' },
  hosting: { doing: 'playing', match: 'its own', admitted: true },
};

it.each([
  [['silent', 'hosting'], 'joins'],
  [['founding', 'founding', 'silent', 'hosting'], 'joins'],
  [['silent', 'silent', 'founding', 'silent', 'hosting'], 'joins'],
  [['silent', 'silent', 'silent', 'hosting'], 'founds'],
])('after %j, it %s', async (script, deed) => {
  vi.spyOn(globalThis, 'fetch').mockImplementation(async () =>
    Response.json({ relay: OTHER, peers: [OTHER] }),
  );
  const answers = script.map((name) => ANSWERS[name]);
  const node = {
    handle() {},
    async dialProtocol() {
      const answer = answers.shift();
      if (!answer) throw new Error('no answer came');
      const [near, far] = await streamPair();
      void lpStream(far).write(Buffer.from(JSON.stringify(answer)));
      return near;
    },
  };
  const player = { id: 'last in order', node, found: () => 'founds', join: () => 'joins' };
  expect(await new Lobby(player, 'http://localhost/').enter()).toBe(deed);
});

import { beforeEach, expect, it } from 'vitest';
import { keyFromSeed, nodeCrypto, signerFor } from '../../net/crypto.js';
import { Charter } from '../../protocol/generated/wire.js';
import { apply, Lobby } from '../../protocol/lobby.js';
import { charterVersion, openMatch } from '../../games/open.js';
import { TicketChain, TicketChecker } from '../../protocol/tickets.js';
import { secretFor } from '../../sim/participants/participants.js';
import { limitsFor } from '../support/flying.js';
import { table } from '../support/table.js';

const { match } = await table({ peers: 3, referees: { seats: 1 } });
const entry = { limits: limitsFor() };
const applicants = await Promise.all(
  [0, 1, 2].map(async (i) => ({
    signer: signerFor(await keyFromSeed(secretFor(i, 'key'))),
    chain: new TicketChain(nodeCrypto, secretFor(i, 'chain'), 20),
  })),
);

let lobby;
beforeEach(() => {
  lobby = new Lobby(nodeCrypto, match.rules, charterVersion);
  for (const { signer, chain } of applicants) lobby.admit(apply(signer, chain.tip), entry);
});

it('leaves out whoever does not show its first link', () => {
  lobby.lock();
  for (const i of [0, 2]) lobby.reveal(i, applicants[i].chain.firstLink);
  const keys = openMatch(nodeCrypto, lobby.close()).members.map(({ publicKey }) => publicKey);
  expect(keys).toEqual([applicants[0].signer.publicKey, applicants[2].signer.publicKey]);
});

it('lets nobody choose a link after seeing another', () => {
  const [{ signer, chain }, other] = applicants;
  expect(() => lobby.reveal(0, chain.firstLink)).toThrow(/before the roster is locked/);
  lobby.lock();
  expect(() => lobby.admit(apply(signer, other.chain.tip), entry)).toThrow(/locked/);
  expect(() => lobby.reveal(0, other.chain.firstLink)).toThrow(/does not lead to the tip/);
});

it("refuses a second application, and one under another's key", () => {
  const [{ signer, chain }, other] = applicants;
  expect(() => lobby.admit(apply(signer, chain.tip), entry)).toThrow(/already applied/);
  const posing = { ...other.signer, publicKey: signer.publicKey };
  expect(() => lobby.admit(apply(posing, chain.tip), entry)).toThrow(/not signed by its key/);
});

it.each([
  ['a rule', (charter) => (charter.rules.sampleRate = 0.9)],
  ['a kernel', (charter) => charter.rules.kernels.pop()],
  ["a mover's limits", (charter) => charter.members[1].limits.engine++],
  ['a link', (charter) => (charter.members[2].link = secretFor(0, 'other'))],
])('changing %s changes the match id', (_, change) => {
  const charter = Charter.decode(match.charter);
  change(charter);
  expect(openMatch(nodeCrypto, Charter.encode(charter)).id).not.toEqual(match.id);
});

it('accepts each ticket for its own epoch only, in any order', () => {
  const [{ chain }, other] = applicants;
  const checker = new TicketChecker(nodeCrypto, chain.firstLink);
  for (const epoch of [0, 7, 3, 19, 18]) {
    expect(checker.accepts(epoch, other.chain.ticket(epoch))).toBe(false);
    expect(checker.accepts(epoch + 1, chain.ticket(epoch))).toBe(false);
    expect(checker.accepts(epoch, chain.ticket(epoch))).toBe(true);
  }
});

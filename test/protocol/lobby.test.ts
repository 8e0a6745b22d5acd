import { expect, it } from 'vitest';
import { keyFromSeed, systemCrypto, signerFor } from '../../net/crypto.js';
import { encodeCharter, readCharter, readExcerpt } from '../../protocol/charter.js';
import { Charter, CharterExcerpt } from '../../protocol/generated/wire.js';
import { Lobby } from '../../protocol/lobby.js';
import { TicketChain, TicketChecker } from '../../protocol/tickets.js';
import { secretFor } from '../../sim/participants/participants.js';
import { table } from '../support/table.js';

const { match, participants } = await table({ peers: 3, referees: { seats: 1 } });
const entries = [0, 1, 2].map((peer) => ({ data: Uint8Array.of(peer) }));
const applicants = await Promise.all(
  [0, 1, 2].map(async (index) => ({
    index,
    signer: signerFor(await keyFromSeed(secretFor(index, 'key'))),
    secret: secretFor(index, 'chain'),
  })),
);
const newLobby = () => new Lobby(systemCrypto, match.rules, entries);
const applicationOf = (applicant) => newLobby().apply(applicant);
const applications = applicants.map(applicationOf);
const blames = (peer, problem) =>
  expect.objectContaining({ peer, message: expect.stringMatching(problem) });

it('gives every process the same charter, whichever peers it runs', () => {
  const lobbies = applicants.map(newLobby);
  lobbies.forEach((lobby, i) => lobby.apply(applicants[i]));
  const links = lobbies.flatMap((lobby) => lobby.lock(applications));
  const [first, ...others] = lobbies.map((lobby) => lobby.close(links));
  expect(others).toEqual([first, first]);
  const keys = applicants.map(
    ({ index }) => readCharter(systemCrypto, first).member(index).publicKey,
  );
  expect(keys).toEqual(applicants.map(({ signer }) => signer.publicKey));
});

it('lets nobody choose a link after seeing another', () => {
  const lobby = newLobby();
  for (const applicant of applicants) lobby.apply(applicant);
  expect(() => lobby.close([])).toThrow(/before the roster is locked/);
  const links = lobby.lock(applications);
  expect(() => lobby.apply(applicants[0])).toThrow(/locked/);
  expect(() => lobby.lock(applications)).toThrow(/locked/);
  expect(() => lobby.close(links.with(1, links[0]))).toThrow(blames(1, /not lead to the tip/));
  expect(() => lobby.close(links.slice(0, 2))).toThrow(blames(2, /not lead to the tip/));
});

const [first, second] = applicants;
it.each([
  [/already applied/, applications[0]],
  [/malformed/, new Uint8Array(3)],
  [
    /not signed by its key/,
    applicationOf({ ...second, signer: { ...first.signer, publicKey: second.signer.publicKey } }),
  ],
])('refuses an application that is %s', (problem, application) => {
  expect(() => newLobby().lock(applications.with(1, application))).toThrow(blames(1, problem));
});

it('shows no link if its own application was replaced', () => {
  const lobby = newLobby();
  lobby.apply({ ...second, secret: first.secret });
  expect(() => lobby.lock(applications)).toThrow(blames(1, /another application/));
});

it.each([
  ['a rule', (rules) => (rules.sampleRate = 0.9)],
  ["the game's options", (rules) => rules.game.options[1]++],
  ["a member's data", (_, members) => members[1].data[1]++],
  ['a link', (_, members) => (members[2].link = secretFor(0, 'other'))],
  ['the order of members', (_, members) => members.reverse()],
])('changing %s changes the match id', (_, change) => {
  const [rules, members] = structuredClone([
    match.rules,
    match.everyone.map((i) => match.member(i)),
  ]);
  const id = () => readCharter(systemCrypto, encodeCharter(rules, members)).id;
  expect(id()).toEqual(match.id);
  change(rules, members);
  expect(id()).not.toEqual(match.id);
});

it('refuses a charter of another version by name', () => {
  const later = Charter.encode({ ...Charter.decode(participants.charter), version: 8 });
  expect(() => readCharter(systemCrypto, later)).toThrow(/has version 8; .* plays by version 7/);
});

it.each([2, 3, 5, 8, 13])('an excerpt of %i members proves each at its own place only', (peers) => {
  const members = Array.from({ length: peers }, (_, i) => ({ publicKey: secretFor(i, 'key') }));
  const charter = readCharter(systemCrypto, encodeCharter(match.rules, members));
  for (const index of members.keys()) {
    const other = (index + 1) % peers;
    const excerpt = readExcerpt(systemCrypto, charter.excerpt([index]));
    expect([excerpt.id, excerpt.member(index)]).toEqual([charter.id, charter.member(index)]);
    expect(() => excerpt.member(other)).toThrow(/is needed, and is left out/);
    const moved = CharterExcerpt.decode(charter.excerpt([index]));
    moved.members[0].index = other;
    expect(() => readExcerpt(systemCrypto, CharterExcerpt.encode(moved))).toThrow(/not on the/);
  }
});

it('accepts each ticket for its own epoch only, in any order', () => {
  const [chain, other] = applicants.map(({ secret }) => new TicketChain(systemCrypto, secret, 20));
  const checker = new TicketChecker(systemCrypto, chain.firstLink);
  for (const epoch of [0, 7, 3, 19, 18]) {
    expect(checker.accepts(epoch, other.ticket(epoch))).toBe(false);
    expect(checker.accepts(epoch + 1, chain.ticket(epoch))).toBe(false);
    expect(checker.accepts(epoch, chain.ticket(epoch))).toBe(true);
  }
});

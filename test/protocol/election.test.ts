import { describe, expect, it } from 'vitest';
import { systemCrypto } from '../../net/crypto.js';
import { Election } from '../../protocol/election.js';
import { secretFor } from '../../sim/participants/participants.js';
import { catchChance } from '../../sim/score/theory.js';

const PEERS = 32;
const roster = [...Array(PEERS).keys()];
const epochs = [...Array(300).keys()];
const ticket = (peer, epoch) => secretFor(peer, `ticket/${epoch}`);
const electionWith = (seating) =>
  new Election(systemCrypto, secretFor(1, 'match'), PEERS, {
    seats: 5,
    hiddenSeats: 2,
    sampleRate: 1,
    ...seating,
  });

it('gives every peer the same load, and nobody its own seat', () => {
  const election = electionWith({});
  for (const epoch of [0, 1, 2]) {
    for (const referee of roster) {
      const movers = roster.filter((mover) => election.publicSeats(mover, epoch).includes(referee));
      expect(movers).toHaveLength(5);
      expect(movers).not.toContain(referee);
      expect(election.publicMovers(referee, epoch).toSorted()).toEqual(movers.toSorted());
      expect(roster.filter((mover) => election.holdsPublicSeat(referee, mover, epoch))).toEqual(
        movers,
      );
    }
  }
  expect(election.publicSeats(0, 0)).not.toEqual(election.publicSeats(0, 1));
});

it.each([0, 0.5, 2, 26])('draws %d hidden seats per mover, none of them public', (hiddenSeats) => {
  const election = electionWith({ hiddenSeats });
  let drawn = 0;
  for (const epoch of epochs) {
    for (const referee of roster) {
      const movers = election.hiddenMovers(referee, epoch, ticket(referee, epoch));
      drawn += movers.length;
      expect(
        movers.some(
          (mover) => mover === referee || election.holdsPublicSeat(referee, mover, epoch),
        ),
      ).toBe(false);
    }
  }
  expect(drawn / epochs.length / PEERS).toBeCloseTo(hiddenSeats, 1);
});

it.each([0, 0.1, 0.5, 0.9, 1])('calls a share %d of all audits', (sampleRate) => {
  const election = electionWith({ sampleRate });
  const called = epochs.map(
    (epoch) =>
      new Set(roster.flatMap((peer) => election.calls(peer, epoch, ticket(peer, epoch)))).size,
  );
  const share = called.reduce((a, b) => a + b) / epochs.length / PEERS;
  expect(Math.abs(share - sampleRate)).toBeLessThan(0.015);
});

describe('with half the roster gone', () => {
  const gone = new Set(roster.filter((peer) => peer % 2 === 1));
  const left = roster.filter((peer) => !gone.has(peer));

  it('stand-ins fill each committee, and those who were drawn keep their seats', () => {
    const election = electionWith({});
    for (const mover of left) {
      const seats = election.publicSeats(mover, 3, gone);
      expect(seats.filter((seat) => left.includes(seat) && seat !== mover)).toHaveLength(5);
      const drawn = election.publicSeats(mover, 3).filter((seat) => !gone.has(seat));
      expect(seats).toEqual(expect.arrayContaining(drawn));
      for (const seat of seats) expect(election.publicMovers(seat, 3, gone)).toContain(mover);
    }
  });

  it('as many segments are audited as ever', () => {
    const election = electionWith({ sampleRate: 0.5 });
    const called = epochs.flatMap((epoch) => [
      ...new Set(left.flatMap((peer) => election.calls(peer, epoch, ticket(peer, epoch), gone))),
    ]);
    expect(called.filter((mover) => gone.has(mover))).toEqual([]);
    expect(Math.abs(called.length / epochs.length / left.length - 0.5)).toBeLessThan(0.02);
  });
});

it.each([
  [10, 0, 1, 0.9985],
  [16, 0, 1, 0.974],
  [16, 2, 1, 0.992],
  [24, 2, 1, 0.857],
  [28, 2, 1, 0.545],
  [16, 2, 0.25, 0.129],
  [0, 2, 0.25, 0.25],
])(
  'the closed form for %d colluders, %d hidden seats and rate %d is %d',
  (colluders, hiddenSeats, sampleRate, chance) => {
    expect(catchChance(PEERS, { seats: 5, hiddenSeats, sampleRate }, colluders)).toBeCloseTo(
      chance,
      3,
    );
  },
);

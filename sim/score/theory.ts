import { oddsFor, type Seating } from '../../protocol/odds.js';

/** Those from whom a mover's public seats are drawn. The mover is not counted. */
export interface Candidates {
  all: number;
  colluders: number;
}

/**
 * The chance that a cheating segment is caught by its own audit, when `colluders` of the other peers
 * never call or report it: that some honest seat holder's coin fires. With `friendly`, the cheater
 * has waited for public seats that all collude. Others stand in for peers that are gone, so no
 * count here includes those.
 */
export function catchChance(
  peers: number,
  seating: Seating,
  colluders: number,
  friendly = false,
  candidates: Candidates = { all: peers - 1, colluders },
): number {
  const { coin, hiddenSeat } = oddsFor(peers, seating);
  const { seats } = seating;
  const others = peers - 1;
  const missed = (honestSeats: number): number =>
    (1 - coin) ** honestSeats * (1 - hiddenSeat * coin) ** (others - colluders - honestSeats);
  if (friendly) return 1 - missed(0);

  const honestCandidates = candidates.all - candidates.colluders;
  let escapes = 0;
  for (
    let honest = Math.max(0, seats - candidates.colluders);
    honest <= Math.min(seats, honestCandidates);
    honest++
  ) {
    const hypergeometric =
      (choose(candidates.colluders, seats - honest) * choose(honestCandidates, honest)) /
      choose(candidates.all, seats);
    escapes += hypergeometric * missed(honest);
  }
  return 1 - escapes;
}

function choose(n: number, k: number): number {
  let ways = 1;
  for (let i = 1; i <= k; i++) ways = (ways * (n - k + i)) / i;
  return ways;
}

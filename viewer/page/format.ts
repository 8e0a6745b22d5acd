const OFFENCES: Partial<Record<string, string>> = {
  'bad-segment': 'Broke the rules of the game',
  'broken-chain': 'Jumped between segments',
  equivocation: 'Signed two stories',
  'false-update': 'Sent a false update',
  'double-update': 'Signed two updates for one tick',
  'false-vote': 'Lied as a referee',
  'double-vote': 'Voted twice',
};

export function offenceName(offence: string | null): string {
  return offence === null ? 'Voted out by a majority' : (OFFENCES[offence] ?? offence);
}

/** As in "Peers 0–7, 9". They must be in order. */
export function peerNames(peers: readonly number[]): string {
  const runs = peers.flatMap((first, i) => {
    if (peers[i - 1] === first - 1) return [];
    const last = peers.slice(i).findLast((peer, n) => peer === first + n)!;
    return last === first ? `${first}` : `${first}–${last}`;
  });
  return `Peers ${runs.join(', ')}`;
}

export function peerName(peer: number): string {
  return `Peer ${peer}`;
}

/** Formats a tick as minutes and seconds, such as 1:07.5. */
export function clock(tick: number, tickRate: number): string {
  const tenths = Math.floor((10 * tick) / tickRate);
  const seconds = ((tenths % 600) / 10).toFixed(1);
  return `${Math.floor(tenths / 600)}:${seconds.padStart(4, '0')}`;
}

export function length(metres: number): string {
  const [factor, unit] = metres >= 1 ? [1, 'm'] : metres >= 0.01 ? [100, 'cm'] : [1000, 'mm'];
  return `${Number((factor * metres).toPrecision(3))} ${unit}`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

import type { ProofFile } from '../../embed/proof-file.js';
import type { MatchResult } from './result.js';
import type { LoadedKernel } from '../../games/plug-ins/load.js';

/**
 * The truth is the injector's, which knows only the physics. So a pilot that breaks a plug-in's rule
 * counts as falsely convicted, and a reader must be told that this may be what the figure shows.
 */
export function convictedPilots(
  plugIns: readonly LoadedKernel[],
  results: readonly MatchResult[],
  proofs: readonly ProofFile[],
): string[] {
  if (plugIns.length === 0 || results.every(({ metrics }) => !metrics.false_convictions)) return [];
  const proof = proofs.find(({ peer }) => results[0].peers[peer].falsely_convicted);
  return [
    `false_convictions counts every peer convicted while it kept the physics, and the pilot knows nothing of the rule in ${plugIns.map(({ name }) => name).join(' or ')}, so it may well have broken that` +
      (proof ? `. Peer ${proof.peer}, at tick ${proof.tick}: ${proof.detail}` : ''),
  ];
}

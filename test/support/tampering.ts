import { envelopeIn, intercept, isOutgoing } from '../../sim/adversaries/intercept.js';

/** For `stage`: puts `rewrite` around each cheater, or each peer that is `chosen`. */
export const tampering =
  (rewrite, chosen = ({ cheating }) => cheating) =>
  (machine, peer, { participants: { roster } }, match) =>
    chosen(roster[peer], peer)
      ? intercept(machine, {
          rewrite: (effect, nowMs) => rewrite(effect, { peer, match, roster, nowMs }),
        })
      : machine;

/** The peer's own envelope, if the effect sends one with its segment. */
export const ownSegment = (effect, { peer, match }) => {
  const envelope = isOutgoing(effect) && envelopeIn({ match }, effect);
  return envelope && envelope.author === peer && envelope.segment ? envelope : undefined;
};

import { honestAuthor, NOTHING_SAID } from '../../peer/author.js';
import { openOwnEnvelope } from '../../protocol/packet.js';
import { envelopeIn, intercept, isOutgoing, later } from '../../sim/adversaries/intercept.js';

/** For `stage`: puts `rewrite` around each cheater, or each peer that is `chosen`. */
export const tampering =
  (rewrite, chosen = ({ cheating }) => cheating) =>
  (machine, peer, { participants: { roster } }, match) =>
    chosen(roster[peer], peer)
      ? intercept(machine, {
          rewrite: (effect, nowMs) => rewrite(effect, { peer, match, roster, nowMs }),
        })
      : machine;

/** For `stage`: each peer that is `chosen` also does what `script` gives for each moment, in ms. */
export const scripted =
  (script, chosen = (peer) => peer === 0) =>
  (machine, peer, { participants: { roster } }, match) => {
    if (!chosen(peer)) return machine;
    const author = honestAuthor(match, roster[peer].identity);
    const sign = (draft) => openOwnEnvelope(match, author({ ...NOTHING_SAID, ...draft }).packet);
    const others = match.everyone.filter((other) => other !== peer);
    const timers = Object.entries(script).map(([atMs, effects]) =>
      later(Number(atMs), () => effects({ match, sign, others })),
    );
    const inner = intercept(machine, { rewrite: (effect) => [effect] });
    return {
      handle: (event, nowMs) => [
        ...inner.handle(event, nowMs),
        ...(event.type === 'start' ? timers : []),
      ],
    };
  };

/** The peer's own envelope, if the effect sends one with its segment. */
export const ownSegment = (effect, { peer, match }) => {
  const envelope = isOutgoing(effect) && envelopeIn({ match }, effect);
  return envelope && envelope.author === peer && envelope.segment ? envelope : undefined;
};

// The replay of stepped segments, as a backend does it and as an audit asks for it.
import type { Backend } from '../backends/backend.js';
import { hopperLoad } from './hopper.js';
import { raceLoad, type AuditLoad, type RaceLoad } from './segments.js';
import { timed, type Contender } from './timing.js';

/**
 * `stepped` is a backend's `replay`, on the race's wire bytes, which lie end to end. `audit` is the
 * race's judge, on decoded movements: it gathers their bytes, calls that `replay`, and makes votes.
 * `decode+audit` starts from each segment's own header and body. `hopper` is an audit in that game.
 */
export type Stage = 'stepped' | 'audit' | 'decode+audit' | 'hopper';

/** The results of every call are checked, off the clock. */
export function steppedContender(backend: Backend, stage: Stage, ticks: number): Contender {
  if (stage === 'stepped') return replaying(backend, raceLoad(ticks));
  const load = stage === 'hopper' ? hopperLoad(ticks) : raceLoad(ticks);
  return auditing(backend, load, stage === 'decode+audit');
}

function replaying(backend: Backend, { packed, verdicts }: RaceLoad): Contender {
  return {
    async call() {
      const { result, ...call } = await timed(() => backend.replay(packed));
      if (verdicts.every((word, i) => word === result[i])) return call;
      throw new Error(`the replay on ${backend.name} disagrees with the reference`);
    },
  };
}

function auditing(backend: Backend, load: AuditLoad, decodes: boolean): Contender {
  const { game, arrived, movements, votes } = load;
  const judge = game.judgeOn(backend);
  const decoded = (): AuditLoad['movements'] =>
    arrived.map(({ header, body }) => game.decode(header, body, [])!);
  return {
    async call() {
      const { result, ...call } = await timed(() => judge(decodes ? decoded() : movements));
      const agrees = votes.every(
        ({ firstBadTick, checksum }, i) =>
          firstBadTick === result[i].firstBadTick && checksum === result[i].checksum,
      );
      if (agrees) return call;
      throw new Error(`an audit on ${backend.name} disagrees with the reference`);
    },
  };
}

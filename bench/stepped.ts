// The replay of stepped segments, as a backend does it and as an audit asks for it.
import type { Backend } from '../backends/backend.js';
import type { SegmentLoad, SegmentWorkload } from './segments.js';
import { timed, type Contender } from './timing.js';

/**
 * Where the clock starts. `stepped` is a backend's `replay`, on wire bytes that lie end to end.
 * `audit` is a game's judge, on decoded movements: it gathers their bytes, calls that `replay`, and
 * makes votes. `decode+audit` starts from each segment's own header and body.
 */
export type Stage = 'stepped' | 'audit' | 'decode+audit';

export interface SteppedJob {
  workload: SegmentWorkload;
  stage: Stage;
  load: SegmentLoad;
}

/** The results of every call are checked, off the clock. */
export function steppedContender(backend: Backend, job: SteppedJob): Contender {
  const { workload, stage, load } = job;
  const judge = workload.game.judgeOn(backend);
  const check = (agrees: boolean): void => {
    if (!agrees) throw new Error(`${stage} on ${backend.name} disagrees with the reference`);
  };
  return {
    async call() {
      if (stage === 'stepped') {
        const { result, ...call } = await timed(() => backend.replay(load.packed));
        check(load.verdicts.every((word, i) => word === result[i]));
        return call;
      }
      const { result, ...call } = await timed(() =>
        judge(stage === 'audit' ? load.movements : load.arrived.map((one) => workload.decode(one))),
      );
      check(
        load.votes.every(
          ({ firstBadTick, checksum }, i) =>
            firstBadTick === result[i].firstBadTick && checksum === result[i].checksum,
        ),
      );
      return call;
    },
  };
}

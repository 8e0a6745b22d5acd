// A machine that joins late, or leaves early.
import type { Effect, Machine } from '../../peer/machine.js';
import type { Stay } from '../scenario/stays.js';

const [ARRIVE, LEAVE, DEPART] = [Symbol('arrive'), Symbol('leave'), Symbol('depart')];

/** One life of a peer, whose player leaves properly if its stay says so. The same machine, if it does not. */
export function leaving(machine: Machine, { leaveMs, abrupt }: Stay): Machine {
  if (abrupt || leaveMs === Infinity) return machine;
  return {
    handle(event, nowMs) {
      if (event.type === 'timer' && event.alarm === LEAVE)
        return machine.handle({ type: 'leave' }, nowMs);
      const effects = machine.handle(event, nowMs);
      if (event.type !== 'start') return effects;
      // Last, so that a peer which was down at the time first signs what it owes.
      return [...effects, { type: 'timer', atMs: leaveMs, alarm: LEAVE }];
    },
  };
}

/** A machine that exists only while its peer is online. */
export function visiting(boot: () => Machine, { joinMs, offlineMs }: Stay): Machine {
  if (joinMs === 0 && offlineMs === Infinity) return boot();
  let machine: Machine | undefined;
  return {
    handle(event, nowMs): Effect[] {
      if (event.type === 'start')
        return [
          { type: 'timer', atMs: joinMs, alarm: ARRIVE },
          ...(offlineMs < Infinity
            ? [{ type: 'timer', atMs: offlineMs, alarm: DEPART } as const]
            : []),
        ];
      const alarm = event.type === 'timer' && event.alarm;
      if (alarm === ARRIVE) return (machine = boot()).handle({ type: 'start' }, nowMs);
      if (alarm !== DEPART) return machine?.handle(event, nowMs) ?? [];
      machine = undefined;
      return [{ type: 'done' }];
    },
  };
}

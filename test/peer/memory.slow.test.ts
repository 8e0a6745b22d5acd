// These weigh the whole heap, and so need a process of their own.
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, it } from 'vitest';
import { openBackend } from '../../backends/open.js';
import { virtualNetwork } from '../../net/virtual.js';
import { Envelope } from '../../protocol/envelope.js';
import { openPacket } from '../../protocol/packet.js';
import { assemble } from '../../sim/participants/assemble.js';
import { matchOf, participantsOf } from '../../sim/participants/participants.js';
import { linksOf, setupOf } from '../../sim/play/setup.js';
import { scenarioOf } from '../support/matches.js';
import { judgeRace } from '../../games/race/judge.js';

describe("memory is flat, but for each mover's own chain,", () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');

  /** Bytes in use as peer 0 signs each of `epochs`. Nothing of the run is recorded meanwhile. */
  async function memoryAt(epochs, scenario) {
    const participants = await participantsOf(
      scenarioOf({ peers: 4, game: { tick_rate: 10 }, ...scenario }),
    );
    const match = matchOf(participants);
    const stage = { ...setupOf(participants, 'peers', match), truth: { record() {} } };
    const [readings, counts] = [[], { dropped: 0 }];
    await virtualNetwork({
      machines: participants.roster.map(
        (participant) => assemble(stage, participant, match).machine,
      ),
      overlay: stage.layout.overlay,
      links: linksOf(stage),
      judge: judgeRace(await openBackend('simd', console.warn)),
      observe(node, { what, epoch }) {
        if (what === 'dropped') counts.dropped++;
        if (node !== 0 || what !== 'signed' || !epochs.includes(epoch)) return;
        collect();
        collect();
        readings.push(process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers);
      },
    });
    return { readings, ...counts, roster: participants.roster };
  }

  it('over a long match', async () => {
    const { readings } = await memoryAt([1, 299, 1199], {
      duration: '20 min',
      referees: { sample_rate: 0.5 },
    });
    const [empty, early, late] = readings;
    // Each of four peers signs 900 more envelopes. Kept as its retained ones are, each would take ten times this.
    const perEnvelope = (late - early) / (4 * 900);
    expect(perEnvelope).toBeLessThan(900);
    expect(perEnvelope).toBeLessThan((early - empty) / (4 * 120) / 10);
  });

  it('under churn, but for a little for each member that has gone', async () => {
    const { readings, roster } = await memoryAt([149, 449], {
      duration: 450,
      churn: { joins: '30/min', stay: '6 s', abrupt: '50%' },
      network: { signatures: 'modelled' },
      referees: { sample_rate: 0.5, podium: 0 },
    });
    const [early, late] = readings;
    const [before, after] = [150_000, 450_000].map(
      (atMs) => roster.filter(({ stay }) => stay.offlineMs < atMs).length,
    );
    const perMember = (late - early) / (after - before);
    expect(after - before).toBeGreaterThan(100);
    // Its last envelope and its farewell. With all six epochs of its stay, it would take half as much again as this.
    expect(perMember).toBeLessThan(25_000);
  });

  it('under a flood', async () => {
    const { readings, dropped } = await memoryAt([1, 199, 599], {
      duration: '10 min',
      cheaters: [{ cheat: 'flood', rate: 200 }],
    });
    const [empty, early, late] = readings;
    expect(dropped).toBeGreaterThan(100_000);
    expect(late - early).toBeLessThan((early - empty) / 4);
  });
});

describe('a header that is remembered, or cited, keeps no section alive:', () => {
  const collect = runInNewContext('gc');
  const isFreed = async (reference) => {
    await setImmediate();
    collect();
    return reference.deref() === undefined;
  };

  it.each(['segment', 'refereeing'])('its %s', async (section) => {
    const participants = await participantsOf(scenarioOf({ peers: 3 }));
    const match = matchOf(participants);
    const firstEnvelope = () => {
      const setup = setupOf(participants, 'peers', match);
      const { machine } = assemble(setup, participants.roster[0], match);
      const { bytes } = machine
        .handle({ type: 'timer', alarm: 'epoch' }, 1000)
        .find(({ type }) => type === 'publish');
      const { envelope } = openPacket(match, bytes);
      return [Envelope.read(match, { header: envelope.header }), new WeakRef(envelope[section])];
    };
    const [cited, decoded] = firstEnvelope();
    expect([await isFreed(decoded), cited.authentic]).toEqual([true, true]);
  });
});

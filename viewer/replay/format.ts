// replay.json: all that a replay needs beside the flights and the proofs.
import { z } from 'zod';
import { readText } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import { FATES, SILENCES } from '../api.js';
import { level } from '../story/level.js';

/** Format 1 differs in its charter, which is that of a proof of format 1. */
export const REPLAY_FORMAT = 2;
const MAX_FILE_BYTES = 256 * 1024 * 1024;

const whole = z.int().min(0);
const point = z.tuple([z.number(), z.number(), z.number()]);
const when = { tick: whole, peer: whole };

const match = z.object({
  format: z.literal(1),
  name: z.string(),
  live: z.literal(false),
  interrupted: z.boolean().optional(),
  tick_rate: whole.min(1),
  epoch_ticks: whole.min(1),
  ticks: whole,
  end_tick: whole,
  bounds: point.nullable(),
  target_radius: z.number(),
  courses: z.array(z.array(point)),
  ships: z.array(
    z.object({
      id: z.string(),
      radius: z.number(),
      course: whole.nullable(),
      human: z.boolean(),
      first_tick: whole.optional(),
      last_tick: whole.optional(),
    }),
  ),
  bodies: z.array(z.object({ kind: z.enum(['well', 'asteroid']), radius: z.number() })),
  level: level.optional(),
});

const mark = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('dispute'), ...when, epoch: whole }),
  // Any text, since a stored replay keeps the reasons of the release that played it.
  z.object({ kind: z.literal('suspicion'), ...when, until_tick: whole, reason: z.string() }),
  z.object({ kind: z.literal('conviction'), ...when }),
]);

const truth = z.object({
  peers: z.array(
    z.object({
      role: z.enum(['honest', 'cheater', 'corrupt-referee']),
      cheat: z.string().nullable(),
      lie: z.string().nullable(),
    }),
  ),
  deeds: z.array(
    z.object({ kind: z.enum(['cheat', 'lie', 'mischief']), ...when, what: z.string() }),
  ),
});

const vote = z.object({
  outcome: z.enum(['clean', 'violation']),
  first_bad_tick: whole.nullable(),
  true: z.boolean(),
  counted: z.boolean().optional(),
});

const segment = z.object({
  mover: whole,
  epoch: whole,
  first_tick: whole,
  first_bad_tick: whole.nullable(),
  strayed_tick: whole.nullable().optional(),
  claimed: z.array(point),
  lawful: z.array(point).nullable(),
  recounted_by: whole.optional(),
  committee: z.array(
    z.object({
      peer: whole,
      seat: z.enum(['public', 'hidden']),
      silence: z.enum(SILENCES).optional(),
      vote: vote.nullable(),
    }),
  ),
});

const replay = z.object({
  format: z.literal([1, REPLAY_FORMAT]),
  charter: z.base64(),
  /** Tells whether the result and the proofs beside the recording are still those of its run. */
  scenario_hash: z.string().optional(),
  match,
  /** By peer: which file it flew, by its hash, and the ticks at which it reached its targets. */
  flights: z.array(z.object({ hash: z.string(), arrivals: z.array(whole) })),
  marks: z.array(mark),
  truth,
  /** Format 1 has none. */
  podium: z.array(z.object({ peer: whole, score: z.number() })).default([]),
  /** Computed when the run is recorded, so that a replay runs no plug-in. */
  verdicts: z.array(
    z.object({
      ...when,
      offence: z.string().nullable(),
      detail: z.string(),
      earlier: z.partialRecord(z.enum(FATES), whole).optional(),
      update_tick: whole.optional(),
      segment: segment.nullable(),
    }),
  ),
});

export type Replay = z.infer<typeof replay>;

export function damaged(source: string, how: string): InputError {
  return new InputError({ source }, `this recording is damaged: ${how}; copy or make it again`);
}

export function readReplay(source: string): Replay {
  const text = readText(source, MAX_FILE_BYTES);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw damaged(source, 'it is not JSON');
  }
  const format = z.object({ format: whole }).safeParse(json).data?.format ?? 0;
  if (format > REPLAY_FORMAT) {
    throw new InputError(
      { source },
      `this replay has format ${format}, and this version reads up to ${REPLAY_FORMAT}; upgrade Scrutineer`,
    );
  }
  const { data, error } = replay.safeParse(json);
  if (!data) throw damaged(source, `${error.issues[0].path.join('.') || 'it'} is malformed`);
  if (!agrees(data)) throw damaged(source, 'its parts do not agree on the roster');
  return data;
}

function agrees({ match, flights, marks, truth, podium, verdicts }: Replay): boolean {
  const { ships, courses } = match;
  const committees = verdicts.flatMap(({ segment }) =>
    segment ? [{ peer: segment.mover }, ...segment.committee] : [],
  );
  return (
    [flights, truth.peers].every(({ length }) => length === ships.length) &&
    ships.every(({ course }) => course === null || course < courses.length) &&
    [marks, truth.deeds, podium, verdicts, committees]
      .flat()
      .every(({ peer }) => peer < ships.length)
  );
}

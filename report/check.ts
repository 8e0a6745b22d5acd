import type { Colors } from 'picocolors/types.js';
import {
  wasLimited,
  type CheckResult,
  type Confusion,
  type TrackResult,
} from '../logs/check/result.js';
import { count, NONE, seconds } from './figures.js';
import { drawTable } from './table.js';
import { inert } from './terminal.js';

const MAX_ROWS = 40;
const MAX_DETAILS = 10;
const MAX_LATER = 5;
/** A shorter violation is told as one moment. */
const BRIEF_S = 0.25;

export function drawCheck(result: CheckResult, colors: Colors): string {
  const { tracks, confusion, interrupted } = result;
  const nameOf = namesFor(tracks);
  const shown = tracks.length <= MAX_ROWS ? tracks : tracksToShow(tracks);
  const details = shown
    .filter(({ verdict }) => verdict === 'violation')
    .slice(0, MAX_DETAILS)
    .map(
      (track) => `${nameOf(track)}, ${when(track.violations[0])}: ${track.detail}${later(track)}`,
    );
  return [
    ...(shown.length > 0 ? [drawTracks(shown, nameOf, colors)] : []),
    ...(shown.length < tracks.length
      ? [`These are ${shown.length} of ${count(tracks.length)} tracks; --json and --out give all.`]
      : []),
    ...details,
    ...(confusion && confusion.unjudged < tracks.length ? [drawConfusion(confusion, colors)] : []),
    `${interrupted ? 'Stopped early. ' : ''}${conclusion(tracks)}${caveat(result)}\n`,
  ].join('\n');
}

function when({ from_s: from, to_s: to }: TrackResult['violations'][number]): string {
  return to - from < BRIEF_S ? `at ${seconds(from)}` : `from ${seconds(from)} to ${seconds(to)}`;
}

function later({ violations: [first, ...rest] }: TrackResult): string {
  // Two limits may both find one jump.
  const times = [...new Set(rest.map(when))].filter((time) => time !== when(first));
  const more =
    times.length > MAX_LATER ? `, and ${count(times.length - MAX_LATER)} more times` : '';
  return times.length > 0 ? `\n  Again ${times.slice(0, MAX_LATER).join(', ')}${more}.` : '';
}

/** Verdicts that contradict their label come first, then violations, then the hardest flying. */
function tracksToShow(tracks: readonly TrackResult[]): TrackResult[] {
  const rank = ({ label, verdict }: TrackResult): number =>
    label === (verdict === 'violation' ? 'clean' : 'cheat') ? 2 : Number(verdict === 'violation');
  return tracks
    .toSorted((a, b) => rank(b) - rank(a) || (b.peak_accel ?? 0) - (a.peak_accel ?? 0))
    .slice(0, MAX_ROWS / 2);
}

/** The id, and the file too where ids repeat. */
function namesFor(tracks: readonly TrackResult[]): (track: TrackResult) => string {
  const distinct = new Set(tracks.map(({ id }) => id)).size === tracks.length;
  return ({ file, id }) => inert(distinct ? id : `${file}: ${id}`);
}

function drawTracks(
  tracks: readonly TrackResult[],
  nameOf: (track: TrackResult) => string,
  colors: Colors,
): string {
  const paint = { clean: colors.green, violation: colors.red, unjudged: colors.dim };
  const amount = (value: number | null): string => value?.toFixed(2) ?? NONE;
  // Round up, so that the figure as printed does pass.
  const least = (value: number | null): string => amount(value && Math.ceil(100 * value) / 100);
  const isOnlySpeed = (track: TrackResult): boolean =>
    wasLimited(track) && track.max_accel === null;
  const columns: [title: string, cell: (track: TrackResult) => string][] = [
    ['Track', nameOf],
    [
      'Verdict',
      ({ verdict, kernel }) => paint[verdict](kernel ? `${verdict} (${kernel})` : verdict),
    ],
    ['Samples', ({ samples }) => count(samples)],
    ['Violations', ({ violations }) => count(violations.length || null)],
    ['First', ({ first_violation_s: at }) => seconds(at)],
    ['Excused', ({ excused }) => count(excused || null)],
    ['Peak m/s²', (track) => (isOnlySpeed(track) ? NONE : amount(track.peak_accel))],
    ['Needs m/s²', (track) => (wasLimited(track) ? NONE : least(track.needs_accel))],
    ['Limit m/s²', ({ max_accel: limit }) => amount(limit)],
    ['Peak m/s', (track) => (track.max_speed === null ? NONE : amount(track.peak_speed))],
    ['Needs m/s', (track) => (wasLimited(track) ? NONE : least(track.needs_speed))],
    ['Limit m/s', ({ max_speed: limit }) => amount(limit)],
    [
      'Ground peak',
      (track) => (track.max_ground_speed === null ? NONE : amount(track.peak_ground_speed)),
    ],
    ['Ground needs', (track) => (wasLimited(track) ? NONE : least(track.needs_ground_speed))],
    ['Ground limit', ({ max_ground_speed: limit }) => amount(limit)],
  ];
  const filled = columns.filter(([, cell]) => tracks.some((track) => cell(track) !== NONE));
  const rows = tracks.map((track) => filled.map(([, cell]) => cell(track)));
  return drawTable(
    filled.map(([title]) => title),
    rows,
    colors,
    2,
  );
}

function drawConfusion(confusion: Confusion, colors: Colors): string {
  const { caught, missed, false_alarms: falseAlarms, cleared } = confusion;
  const rows = [
    ['In cheat/', `${count(caught)} caught`, `${count(missed)} missed`],
    ['In clean/', `${count(falseAlarms)} false alarms`, `${count(cleared)} cleared`],
  ];
  return drawTable(['', 'Violation', 'Clean'], rows, colors);
}

function caveat({ errors, unjudged }: CheckResult): string {
  return errors.length + unjudged.length > 0 ? ' Not everything could be judged.' : '';
}

function conclusion(tracks: readonly TrackResult[]): string {
  const having = (verdict: TrackResult['verdict']): number =>
    tracks.filter((track) => track.verdict === verdict).length;
  if (tracks.length > 0 && !tracks.some(wasLimited))
    return 'No limit was given, so nothing is judged. "Needs" is the lowest --max-accel, --max-speed or --max-ground-speed that a track passes.';
  const unjudged = having('unjudged');
  const rest = unjudged > 0 ? `, and ${count(unjudged)} not judged` : '';
  return `Tracks: ${count(having('violation'))} in violation, ${count(having('clean'))} clean${rest}.`;
}

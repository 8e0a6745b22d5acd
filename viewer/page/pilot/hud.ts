// All that the controller writes over the scene.
import type { MatchInfo, Standing } from '../../api.js';
import { isOut } from '../../standings.js';
import { FIELD, shipAt } from '../frames.js';

export function element<Kind extends HTMLElement = HTMLElement>(selector: string): Kind {
  return document.querySelector<Kind>(selector)!;
}

export interface Notice {
  title: string;
  text: string;
  tone: Standing;
  /** Further lines, each with a mark in its tone. */
  facts?: { text: string; tone: Standing }[];
  /** A link to the viewer, and while the flight goes on, another ship. */
  offers?: 'viewer' | 'ship';
}

let shown: string | undefined;

export function showNotice(notice?: Notice): void {
  const spelled = JSON.stringify(notice);
  if (spelled === shown) return;
  shown = spelled;
  element('#notice').hidden = !notice;
  if (!notice) return;
  element('#notice').dataset.tone = notice.tone;
  write('#notice h1', notice.title);
  write('#notice p', notice.text);
  element('#notice nav').hidden = !notice.offers;
  element('#again').hidden = notice.offers !== 'ship';
  const items = (notice.facts ?? []).map(({ text, tone }) => {
    const item = document.createElement('li');
    item.textContent = text;
    item.dataset.tone = tone;
    return item;
  });
  element('#facts').replaceChildren(...items);
}

/** With no `peer`, the pilot has no ship. The `podium` comes at the end, and breaks ties. */
export function showRace(
  info: MatchInfo,
  frame: Float32Array,
  standings: readonly Standing[],
  peer: number | undefined,
  podium: readonly { peer: number }[] = [],
): void {
  const targetsOf = (ship: number): number => frame[shipAt(ship) + FIELD.targets];
  const racing = [...standings.keys()].filter(
    (ship) => !isOut(info.ships[ship], standings[ship], frame[0]),
  );
  const ahead = racing.filter((ship) => targetsOf(ship) > targetsOf(peer!)).length;
  const place =
    podium.findIndex((one) => one.peer === peer) + 1 || Math.max(ahead, podium.length) + 1;
  const left = Math.max(0, Math.ceil((info.ticks - frame[0]) / info.tick_rate));
  const standing = peer === undefined ? '' : standings[peer];
  write('#ship', peer === undefined ? 'No ship' : `Peer ${peer}`);
  write('#standing', standing);
  element('#standing').dataset.tone = standing;
  write('#targets', peer === undefined ? '–' : `${targetsOf(peer)}`);
  write('#place', racing.includes(peer!) ? `${place}/${racing.length}` : '–');
  write('#time', `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, '0')}`);
}

function write(selector: string, text: string): void {
  if (element(selector).textContent !== text) element(selector).textContent = text;
}

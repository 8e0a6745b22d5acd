// All that the controller writes over the scene.
import type { MatchInfo, Standing } from '../../api.js';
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
  /** Whether to offer another ship, and a link to the viewer. */
  offerLinks?: boolean;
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
  element('#notice nav').hidden = !notice.offerLinks;
  const items = (notice.facts ?? []).map(({ text, tone }) => {
    const item = document.createElement('li');
    item.textContent = text;
    item.dataset.tone = tone;
    return item;
  });
  element('#facts').replaceChildren(...items);
}

export function showShip(peer: number, standing: Standing): void {
  write('#ship', `Peer ${peer}`);
  write('#standing', standing);
  element('#standing').dataset.tone = standing;
}

export function showRace(info: MatchInfo, frame: Float32Array, peer: number): void {
  const targetsOf = (ship: number): number => frame[shipAt(ship) + FIELD.targets];
  const ahead = info.ships.filter((_, ship) => targetsOf(ship) > targetsOf(peer)).length;
  const left = Math.max(0, Math.ceil((info.ticks - frame[0]) / info.tick_rate));
  write('#targets', `${targetsOf(peer)}`);
  write('#place', `${ahead + 1}/${info.ships.length}`);
  write('#time', `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, '0')}`);
}

function write(selector: string, text: string): void {
  if (element(selector).textContent !== text) element(selector).textContent = text;
}

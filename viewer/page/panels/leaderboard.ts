import type { Standing } from '../../api.js';
import { isOut } from '../../standings.js';
import { presenceAt } from '../../stays.js';
import { button, byId, html, icon, write } from '../dom.js';
import { FIELD, shipAt } from '../frames.js';
import type { Story } from '../story.js';
import { peerName } from '../format.js';

const PAGE_ROWS = 50;

/** Ships by their scores, with the convicted and those who have left last. */
export class Leaderboard {
  private readonly list = byId('leaders');
  private readonly more = byId('more-leaders');
  private readonly rows = new Map<number, { element: HTMLElement; content: string }>();
  private length = PAGE_ROWS;

  constructor(
    private readonly story: Story,
    private readonly follow: (peer: number) => void,
  ) {
    this.more.onclick = () => (this.length += 4 * PAGE_ROWS);
  }

  show(pose: Float32Array, standings: Standing[], followed: number | null): void {
    const targets = (peer: number) => pose[shipAt(peer) + FIELD.targets];
    const presence = (peer: number) => presenceAt(this.story.info.ships[peer], pose[0]);
    const left = (peer: number) => presence(peer) === 'left';
    const out = (peer: number) =>
      Number(isOut(this.story.info.ships[peer], standings[peer], pose[0])) + Number(left(peer));
    const joined = [...standings.keys()].filter((peer) => presence(peer) !== 'coming');
    const order = joined
      .sort((a, b) => out(a) - out(b) || targets(b) - targets(a))
      .slice(0, this.length);
    this.more.hidden = order.length === joined.length;
    write(this.more, `Show more of ${joined.length.toLocaleString('en')}`);

    let rank = 0;
    const elements = order.map((peer, place) => {
      if (place === 0 || targets(peer) !== targets(order[place - 1])) rank = place + 1;
      const row = this.row(
        peer,
        standings[peer],
        out(peer) ? '–' : `${rank}`,
        targets(peer),
        left(peer),
      );
      row.firstElementChild!.ariaPressed = `${peer === followed}`;
      return row;
    });
    if (elements.every((element, place) => element === this.list.children[place])) return;
    const focused = document.activeElement as HTMLElement;
    this.list.replaceChildren(...elements);
    if (this.list.contains(focused)) focused.focus({ preventScroll: true });
  }

  private row(
    peer: number,
    standing: Standing,
    rank: string,
    targets: number,
    left: boolean,
  ): HTMLElement {
    const [role, piloted] = [this.story.role(peer), this.story.piloted.has(peer)];
    const row = this.rows.get(peer) ?? {
      element: html(
        'li',
        {},
        button(() => this.follow(peer), { class: 'row', 'data-peer': peer }),
      ),
      content: '',
    };
    this.rows.set(peer, row);
    const content = [standing, rank, targets, role, piloted, left].join();
    if (content === row.content) return row.element;
    row.content = content;
    row.element.firstElementChild!.replaceChildren(
      html('span', { class: 'rank' }, rank),
      icon(standing),
      html('span', { class: 'name', title: this.story.info.ships[peer].id }, peerName(peer)),
      html(
        'span',
        { class: 'notes' },
        standing !== 'clear' && html('span', { class: standing }, standing),
        left && html('span', { class: 'tag' }, 'left'),
        piloted && html('span', { class: 'tag' }, 'human'),
        role && html('span', { class: 'tag truth' }, role),
      ),
      html('b', { title: 'Score' }, `${Number(targets.toPrecision(6))}`),
    );
    return row.element;
  }
}

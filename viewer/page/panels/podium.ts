import { button, byId, html } from '../dom.js';
import { peerName } from '../format.js';
import type { Story } from '../story.js';

/** Who won. It is dim until the play head reaches the end of the flight. */
export class PodiumList {
  private readonly section = byId('podium');
  private version = -1;
  private content = '';

  constructor(
    private readonly story: Story,
    private readonly follow: (peer: number) => void,
  ) {}

  show(tick: number): void {
    const { podium, info, version } = this.story;
    this.section.classList.toggle('ahead', tick < info.ticks);
    if (version === this.version) return;
    this.version = version;
    // Rows that are made anew lose the keyboard's focus.
    const content = podium.map(({ peer }) => [peer, this.story.role(peer)]).join();
    if (content === this.content) return;
    this.content = content;
    this.section.hidden = podium.length === 0;
    byId('places').replaceChildren(
      ...podium.map(({ peer, score }, place) => html('li', {}, this.row(place + 1, peer, score))),
    );
  }

  private row(rank: number, peer: number, score: number): HTMLElement {
    const role = this.story.role(peer);
    return button(
      () => this.follow(peer),
      { class: 'row' },
      html('span', { class: 'rank' }, `${rank}`),
      html('span', { class: 'name' }, peerName(peer)),
      html(
        'span',
        { class: 'notes' },
        rank === 1 && html('span', { class: 'tag' }, 'winner'),
        role && html('span', { class: 'tag truth' }, role),
      ),
      html('b', { title: 'Score' }, `${score}`),
    );
  }
}

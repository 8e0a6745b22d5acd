import { button, byId, html, icon, write } from '../dom.js';
import type { Story } from '../story.js';
import { clock, offenceName, peerName } from '../format.js';

/** Every conviction so far known. Those that the play head has yet to reach are dim. */
export class VerdictList {
  private readonly list = byId('verdicts');

  constructor(
    private readonly story: Story,
    private readonly explain: (peer: number) => void,
  ) {}

  show(tick: number): void {
    const { verdicts, info } = this.story;
    verdicts.forEach(({ peer, offence, tick: when }, i) => {
      let item = this.list.children[i] as HTMLElement | undefined;
      if (item?.dataset.peer !== `${peer}`) {
        const row = button(
          () => this.explain(peer),
          { class: 'row' },
          icon('convicted'),
          html('span', { class: 'name' }, peerName(peer)),
          html('span', { class: 'notes' }, offenceName(offence)),
          html('time', {}, clock(when, info.tick_rate)),
        );
        const made = html('li', { 'data-peer': peer }, row);
        if (item) item.replaceWith(made);
        else this.list.append(made);
        item = made;
      }
      item.classList.toggle('ahead', when > tick);
    });
    const reached = verdicts.filter((verdict) => verdict.tick <= tick).length;
    write(byId('verdict-count'), verdicts.length ? `${reached} of ${verdicts.length}` : 'none');
  }

  focus(peer: number): void {
    this.list.querySelector<HTMLElement>(`[data-peer="${peer}"] button`)?.focus();
  }
}

import { button, byId, html, icon } from '../dom.js';
import type { Playback } from '../playback.js';
import type { Story } from '../story.js';
import { clock, peerName } from '../format.js';

/** Marks nearer than this are drawn as one. A finger needs as much as the style sheet gives each. */
const SLOT_PX = matchMedia('(pointer: coarse)').matches ? 32 : 11;
/** The count beside a cluster of convictions, and each of its digits. */
const [COUNT_PX, DIGIT_PX] = [4, 7];

interface LaneMark {
  tick: number;
  peer: number;
}

/** The slider, under three lanes of marks. */
export class Scrubber {
  private readonly slider = byId<HTMLInputElement>('scrubber');
  private readonly track = byId('track');
  private drawnFor = '';
  private widthPx = 1;

  constructor(
    private readonly story: Story,
    private readonly playback: Playback,
    private readonly explain: (peer: number) => void,
  ) {
    this.slider.oninput = () => playback.seek(this.slider.valueAsNumber);
    new ResizeObserver(([{ contentRect }]) => {
      this.widthPx = Math.max(1, Math.round(contentRect.width));
    }).observe(this.track);
  }

  show(): void {
    const { story, playback, slider, track } = this;
    const end = story.info.live
      ? Math.max(story.info.end_tick, playback.newestTick)
      : playback.newestTick;
    const key = [story.version, this.widthPx, end].join();
    if (key !== this.drawnFor) this.mark(end);
    this.drawnFor = key;
    slider.max = `${end}`;
    slider.value = `${Math.floor(playback.tick)}`;
    slider.ariaValueText = clock(playback.tick, story.info.tick_rate);
    track.style.setProperty('--played', `${(100 * playback.tick) / end}%`);
    track.style.setProperty('--known', `${(100 * playback.newestTick) / end}%`);
  }

  private mark(end: number): void {
    const { marks, truth, info } = this.story;
    const lane = (id: string, shape: string, verb: string, all: LaneMark[]): void => {
      const counted = id === 'convictions';
      const made = this.clusters(all, end, counted).map((cluster) => {
        const [{ tick, peer }] = cluster;
        const more = cluster.length > 1 ? `, and ${cluster.length - 1} more` : '';
        const title = `${peerName(peer)} ${verb} at ${clock(tick, info.tick_rate)}${more}`;
        let clicks = 0;
        const act = (): void => {
          const next = cluster[clicks++ % cluster.length];
          if (id === 'convictions') this.explain(next.peer);
          else this.playback.pauseAt(next.tick);
        };
        // Keyboard users reach these through the list of verdicts, so they stay out of the tab
        // order.
        const mark = button(act, { title, tabindex: -1 }, icon(shape));
        if (counted && more) mark.append(html('small', {}, `${cluster.length}`));
        mark.style.left = `${(100 * tick) / end}%`;
        return mark;
      });
      byId(id).replaceChildren(...made);
    };
    const ofKind = (wanted: string) => marks.filter(({ kind }) => kind === wanted);
    lane('cheats', 'truth', 'broke a rule', truth?.deeds ?? []);
    lane('disputes', 'disputed', 'disputed', ofKind('dispute'));
    lane('convictions', 'convicted', 'convicted', ofKind('conviction'));
  }

  private clusters(all: LaneMark[], end: number, counted: boolean): LaneMark[][] {
    const ticksUnder = ({ length }: LaneMark[]): number => {
      const countPx = counted && length > 1 ? COUNT_PX + DIGIT_PX * `${length}`.length : 0;
      return ((SLOT_PX + countPx) * end) / this.widthPx;
    };
    const clusters: LaneMark[][] = [];
    for (const one of all.toSorted((a, b) => a.tick - b.tick)) {
      const last = clusters.at(-1);
      if (last && one.tick - last[0].tick < ticksUnder(last)) last.push(one);
      else clusters.push([one]);
    }
    return clusters;
  }
}

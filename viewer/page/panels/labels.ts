import { byId, html, write } from '../dom.js';
import type { MatchScene, ScreenPoint } from '../scene/scene.js';
import type { ShipStyles } from '../scene/ships.js';
import { onsetOf } from '../scene/segment-paths.js';
import type { Story } from '../story.js';
import { peerName, peerNames } from '../format.js';

const MOST = 14;
/** Among more ships than this, only the disputed are named. */
const CROWD = 100;
/** Estimated sizes, because measuring each label would lay the page out again. */
const [LETTER_PX, PADDING_PX, HEIGHT_PX] = [6, 14, 21];
const BADGES_PX = 19;
/** In a scene narrower than this a ship has only its name, and its badges say the rest. */
const NARROW_PX = 600;

interface Label {
  spot: ScreenPoint | undefined;
  text: string;
  style: string;
}

/** Names over the scene, for the ships and places that matter most now. None covers another. */
export class Labels {
  private readonly layer = byId('labels');
  private readonly pool = Array.from({ length: MOST }, () => html('span', { hidden: '' }));

  constructor(
    private readonly scene: MatchScene,
    private readonly story: Story,
  ) {
    this.layer.append(...this.pool);
  }

  show(styles: Required<ShipStyles>): void {
    const taken: { x: number; y: number; width: number }[] = [];
    const room = this.layer.clientWidth;
    const labels = [...this.ofEvidence(), ...this.ofShips(styles), ...this.ofOverlaps()];
    for (const { spot, text, style } of labels) {
      if (!spot || taken.length === MOST) continue;
      const width = LETTER_PX * text.length + PADDING_PX;
      // A ship's name stands beside its badges, which are over it.
      const [gap, rise] = spot.radius > 0 ? [BADGES_PX, spot.radius + HEIGHT_PX / 2] : [8, 0];
      const top = spot.y - rise - HEIGHT_PX / 2;
      const free = ([x, y]: number[]) =>
        x >= 0 &&
        x + width <= room &&
        taken.every(
          (box) => Math.abs(box.y - y) > HEIGHT_PX || box.x > x + width || x > box.x + box.width,
        );
      const places = [
        [spot.x + gap, top],
        [spot.x - gap - width, top],
      ];
      // A segment's paths run from its ship to the right.
      if (rise > 0 && this.scene.segmentPaths) places.reverse();
      if (rise === 0) places.push([Math.min(spot.x, room - width), top + HEIGHT_PX + 1]);
      const place = places.find(free);
      if (!place) continue;
      const [x, y] = place;
      const element = this.pool[taken.push({ x, y, width }) - 1];
      write(element, text);
      element.className = style;
      element.style.translate =
        x >= spot.x ? `${x}px ${y}px` : `calc(${x + width}px - 100%) ${y}px`;
    }
    this.pool.forEach((element, i) => (element.hidden = i >= taken.length));
  }

  private ofEvidence(): Label[] {
    const { segmentPaths } = this.scene;
    if (!segmentPaths) return [];
    const { claimed, lawful, flag, segment } = segmentPaths;
    const bad = onsetOf(segment);
    const places = [
      [claimed.at(-1), 'claimed', bad === null ? 'clear' : 'convicted'],
      [lawful.at(-1), 'by the rules', 'plain'],
      [flag, `first bad tick, ${bad}`, 'suspected'],
    ] as const;
    return places.map(([place, text, style]) => ({
      spot: place && this.scene.locate(place),
      text,
      style,
    }));
  }

  private ofOverlaps(): Label[] {
    const { scene, story } = this;
    if (scene.segmentPaths || story.info.ships.length > CROWD) return [];
    return scene
      .overlapping()
      .map((ships) => ({ spot: scene.locate(ships[0]), text: peerNames(ships), style: 'plain' }));
  }

  private ofShips({ standings, disputed, guilty }: Required<ShipStyles>): Label[] {
    const { scene, story } = this;
    const segment = scene.segmentPaths?.segment;
    const lies = segment?.committee.filter(({ vote }) => vote && !vote.true);
    const votes = new Map(lies?.map(({ peer, vote }) => [peer, vote!.outcome]));
    const marked = standings.flatMap((standing, peer) => (standing === 'clear' ? [] : peer));
    const crowd = standings.length > CROWD ? disputed : [...disputed, ...marked, ...guilty];
    const peers = new Set([
      ...(scene.followed === null ? [] : [scene.followed]),
      ...(segment ? [segment.mover, ...votes.keys()] : [...story.piloted, ...crowd]),
    ]);
    const noteOn = (peer: number): [note: string, style: string] => {
      if (votes.has(peer)) return [`voted ${votes.get(peer)}`, 'plain'];
      if (standings[peer] !== 'clear') return [standings[peer], standings[peer]];
      if (disputed.has(peer)) return ['disputed', 'plain'];
      if (story.piloted.has(peer)) return ['human', 'clear'];
      return guilty.has(peer) ? [story.role(peer), 'truth'] : ['', 'clear'];
    };
    const terse = !segment && this.layer.clientWidth < NARROW_PX;
    return [...peers].map((peer) => {
      const [note, style] = noteOn(peer);
      return {
        spot: scene.locate(peer),
        text: peerName(peer) + (note && !terse ? ` · ${note}` : ''),
        style,
      };
    });
  }
}

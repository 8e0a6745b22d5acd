import type { Explanation } from '../api.js';
import { get, reasonOf } from './client.js';
import { byId, icon, write } from './dom.js';
import { explanationOf } from './panels/explanation.js';
import { Labels } from './panels/labels.js';
import { Leaderboard } from './panels/leaderboard.js';
import { PodiumList } from './panels/podium.js';
import { Scrubber } from './panels/scrubber.js';
import { VerdictList } from './panels/verdicts.js';
import type { Playback } from './playback.js';
import type { MatchScene } from './scene/scene.js';
import { onsetOf } from './scene/segment-paths.js';
import type { Story } from './story.js';
import { FrameLoader } from './frame-loader.js';
import { clock, peerName } from './format.js';

/** How often the lists are updated: no faster than they can be read. */
const LISTS_MS = 200;

export function showError(error?: Error): void {
  write(byId('trouble'), error ? reasonOf(error) : '');
}

/** Keeps the scene and the panels on one moment and one subject. */
export class Viewer {
  /** The peer whose verdict is open, or on its way. */
  asked: number | null = null;
  explained?: Explanation;
  /** The ship that was followed, before the camera went to the evidence. */
  private followedBefore: number | null = null;
  private readonly frameLoader: FrameLoader;
  private readonly scrubber: Scrubber;
  private readonly leaderboard: Leaderboard;
  private readonly podium: PodiumList;
  private readonly verdicts: VerdictList;
  private readonly labels: Labels;
  private lastMs?: number;
  private listedMs = -Infinity;

  constructor(
    readonly scene: MatchScene,
    readonly story: Story,
    readonly playback: Playback,
  ) {
    const explain = (peer: number) => this.explain(peer);
    this.frameLoader = new FrameLoader(scene.frames, story.info.tick_rate, (error) => {
      showError(error);
      scene.invalidate();
    });
    this.scrubber = new Scrubber(story, playback, explain);
    const follow = (peer: number) => scene.follow(peer === scene.followed ? null : peer);
    this.leaderboard = new Leaderboard(story, follow);
    this.podium = new PodiumList(story, follow);
    this.verdicts = new VerdictList(story, explain);
    this.labels = new Labels(scene, story);
  }

  /** Call this on each animation frame. */
  show(nowMs: number): void {
    const { scene, story, playback } = this;
    // After a long gap, as in a hidden tab, play goes on from where it was.
    const elapsedS = Math.min(0.5, (nowMs - (this.lastMs ?? nowMs)) / 1000);
    this.lastMs = nowMs;
    if (playback.keepingUp) this.frameLoader.forget();
    const speed = playback.playing ? playback.speed : 0;
    const ready =
      playback.keepingUp || this.frameLoader.want(playback.tick, speed, playback.newestTick);

    const styles = story.stylesAt(playback.tick);
    const drew = ready && scene.draw(playback.tick, styles);
    if (drew) this.labels.show(styles);
    byId('stage').ariaBusy = `${!ready || this.frameLoader.busy}`;
    byId('stage').classList.toggle('stale', !ready);
    this.scrubber.show();
    this.showControls();
    if (ready && (nowMs - this.listedMs > LISTS_MS || (drew && !playback.playing))) {
      this.listedMs = nowMs;
      this.leaderboard.show(scene.pose, styles.standings, scene.followed);
      this.podium.show(playback.tick);
      this.verdicts.show(playback.tick);
    }
    if (ready) playback.advance(elapsedS);
  }

  /** Stops where the offence began, and says why it convicts. An address may name another `view` of it. */
  explain(peer: number, view?: { tick: number | null; follow: number | null }): void {
    this.asked = peer;
    get<Explanation>(`verdicts/${peer}`).then((verdict) => {
      if (this.asked !== peer) return;
      const { segment } = verdict;
      this.explained = verdict;
      const onset = segment ? (onsetOf(segment) ?? segment.first_tick) : verdict.tick;
      const tick = view?.tick ?? verdict.update_tick ?? onset;
      this.playback.pauseAt(tick);
      const within = segment?.claimed[tick - segment.first_tick] !== undefined;
      if (within) this.examine();
      else this.leaveEvidence();
      const follow = view?.follow ?? (segment ? null : peer);
      if (follow !== null) this.scene.follow(follow);
      this.showExplanation();
      byId('side').scrollTop = 0;
      byId('verdict-title').focus({ preventScroll: true });
    }, showError);
  }

  private examine(): void {
    if (!this.scene.segmentPaths) this.followedBefore = this.scene.followed;
    this.scene.examine(this.explained!.segment);
  }

  /** Puts a segment's paths away, and the camera back where it was, since play has moved on from them. */
  leaveEvidence(): void {
    const { scene } = this;
    if (!scene.segmentPaths) return;
    const followed = scene.followed ?? this.followedBefore;
    scene.examine(null);
    scene.follow(followed);
  }

  /** Opens the verdict after, or before, the open one or else the play head. */
  explainNext(direction: 1 | -1): void {
    const { verdicts } = this.story;
    const inOrder = direction > 0 ? verdicts : verdicts.toReversed();
    const next =
      this.asked === null
        ? inOrder.find(({ tick }) => direction * (tick - this.playback.tick) >= 0)
        : inOrder[inOrder.findIndex(({ peer }) => peer === this.asked) + 1];
    if (inOrder.length > 0) this.explain((next ?? inOrder[0]).peer);
  }

  /** Closes the verdict, or else goes back to the orbit. */
  back(): void {
    const peer = this.asked;
    this.asked = null;
    this.explained = undefined;
    this.scene.examine(null);
    this.showExplanation();
    if (peer !== null) this.verdicts.focus(peer);
  }

  /** What a click on a ship does. */
  choose(peer: number): void {
    const { standings } = this.story.stylesAt(this.playback.tick);
    if (standings[peer] === 'convicted') this.explain(peer);
    else this.scene.follow(peer);
  }

  /** Follows the ship in question, or else the leader. */
  follow(): void {
    const leader = byId('leaders').querySelector<HTMLElement>('[data-peer]')?.dataset.peer;
    this.scene.follow(this.scene.followed ?? this.explained?.segment?.mover ?? Number(leader ?? 0));
  }

  showTruth(shown: boolean): void {
    this.story.showTruth(shown);
    byId<HTMLInputElement>('truth').checked = shown;
    document.body.classList.toggle('no-truth', !shown);
    this.showExplanation();
  }

  private showExplanation(): void {
    const verdict = this.explained;
    byId('explanation').hidden = !verdict;
    byId('overview').hidden = !!verdict;
    if (!verdict) return;
    byId('verdict-title').replaceChildren(icon('convicted'), `${peerName(verdict.peer)} convicted`);
    byId('verdict-body').replaceChildren(
      explanationOf(verdict, this.story, {
        seek: (tick, toEvidence) => {
          this.playback.pauseAt(tick);
          if (toEvidence) this.examine();
          else this.leaveEvidence();
        },
        explain: (peer) => this.explain(peer),
      }),
    );
  }

  private showControls(): void {
    const { playback, scene } = this;
    const { followed } = scene;
    write(byId('time'), clock(playback.tick, this.story.info.tick_rate));
    write(byId('tick'), `tick ${Math.floor(playback.tick)}`);
    write(byId('follow'), followed === null ? 'Follow' : `Follow ${followed}`);
    byId('play').ariaLabel = playback.playing ? 'Pause' : 'Play';
    byId('orbit').ariaPressed = `${followed === null}`;
    byId('follow').ariaPressed = `${followed !== null}`;
    byId('go-live').hidden = !playback.live || playback.keepingUp;
  }
}

// The controller: one ship, two sticks and a cheat button.
import type {
  Boarding,
  Controls,
  Explanation,
  Mark,
  MatchInfo,
  Place,
  StreamMessage,
} from '../../api.js';
import { get, listen } from '../client.js';
import { FIELD, shipAt } from '../frames.js';
import { standingsAt } from '../../standings.js';
import { board, lastBoarding } from './boarding.js';
import { element, showNotice, showRace, showShip, type Notice } from './hud.js';
import { convicted, finished, noShip, NOTICES } from './notices.js';
import { watchSticks } from './sticks.js';
import { ChaseView } from './chase-view.js';

const SEND_MS = 25;
/** After so many epochs, a cheat that nobody has convicted is taken to have passed. */
const AUDIT_EPOCHS = 6;

class Controller {
  private readonly sticks = watchSticks(element('#move'), element('#look'));
  private readonly chaseView?: ChaseView;
  private socket?: WebSocket;
  private heading?: number;
  private frame?: Float32Array;
  /** The marks that affect a standing, each in its latest form. */
  private readonly marks = new Map<string, Mark>();
  private cheatTick?: number;
  private readonly verdicts = new Map<number, Explanation>();
  private piloted: number[] = [];
  private podium: Place[] = [];
  private refusal?: string;
  private ended = false;

  constructor(
    private readonly info: MatchInfo,
    private boarding: Boarding,
  ) {
    try {
      this.chaseView = new ChaseView(info);
    } catch {
      // Without WebGL the page still steers, for a match that is shown on another screen.
    }
  }

  start(): void {
    listen({
      query: () => (this.refusal ? '' : `?key=${this.boarding.key}`),
      opened: (socket) => {
        this.socket = socket;
        void this.catchUp();
      },
      dropped: () => (this.socket = undefined),
      frame: (frame) => {
        this.frame = frame;
        this.chaseView?.add(frame);
      },
      message: (message) => this.hear(message),
    });
    // A second finger makes no click, so the button acts as it is touched.
    element('#cheat').onpointerdown = () => this.cheat();
    element('#cheat').onclick = ({ detail }) => detail === 0 && this.cheat();
    addEventListener('keydown', ({ code, repeat, ctrlKey, metaKey }) => {
      if (code === 'KeyC' && !repeat && !ctrlKey && !metaKey) this.cheat();
    });
    element('#again').onclick = () => void this.changeShip();
    setInterval(() => document.hidden || this.send(this.sticks()), SEND_MS);
    requestAnimationFrame(this.draw);
  }

  private get flying(): boolean {
    const stopped = this.frame?.[shipAt(this.boarding.peer) + FIELD.flying] === 0;
    return this.socket !== undefined && !stopped && !this.refusal && !this.ended;
  }

  private send(controls: Controls): boolean {
    const { socket } = this;
    const open = this.flying && socket?.readyState === WebSocket.OPEN;
    // Controls that had to queue would be stale.
    if (open && (controls.cheat || socket.bufferedAmount === 0))
      socket.send(JSON.stringify(controls));
    return open;
  }

  private cheat(): void {
    if (this.send({ ...this.sticks(), cheat: true })) this.cheatTick = this.frame?.[0] ?? 0;
  }

  private hear(message: StreamMessage): void {
    if (message.type === 'helm') this.heading = message.heading;
    else if (message.type === 'pilots') this.piloted = message.piloted;
    else if (message.type === 'end') void this.end();
    else if (message.type === 'error' && message.error.code === 'wrong-key') void this.changeShip();
    else if (message.type === 'marks') void this.mark(message.marks);
  }

  private async end(): Promise<void> {
    this.ended = true;
    this.podium = await get<Place[]>('podium').catch(() => []);
  }

  private async catchUp(): Promise<void> {
    await this.mark(await get<Mark[]>('marks').catch(() => []));
  }

  private async mark(marks: Mark[]): Promise<void> {
    for (const mark of marks)
      if (mark.kind !== 'dispute') this.marks.set([mark.kind, mark.peer, mark.tick].join(), mark);
    const convicts = [...this.marks.values()].filter(({ kind }) => kind === 'conviction');
    // Its own verdict, and those that follow it, which may be of referees who covered for it.
    const own = convicts.find(({ peer }) => peer === this.boarding.peer);
    for (const { peer, tick } of convicts) {
      const follows = own && Math.abs(tick - own.tick) <= AUDIT_EPOCHS * this.info.epoch_ticks;
      if (!follows || this.verdicts.has(peer)) continue;
      const verdict = await get<Explanation>(`verdicts/${peer}`).catch(() => undefined);
      if (verdict) this.verdicts.set(peer, verdict);
    }
  }

  private async changeShip(): Promise<void> {
    try {
      this.boarding = await board();
      this.refusal = this.cheatTick = undefined;
      this.socket?.close();
      this.socket = undefined;
    } catch (error) {
      this.refusal = (error as Error).message;
    }
  }

  private readonly draw = (nowMs: number): void => {
    const { info, frame } = this;
    const { peer } = this.boarding;
    const standings = standingsAt(this.marks.values(), info.ships.length, frame?.[0] ?? 0);
    this.chaseView?.draw(nowMs, peer, this.heading, { standings });
    showShip(peer, standings[peer]);
    if (frame) showRace(info, frame, peer);
    showNotice(this.notice());
    element<HTMLButtonElement>('#cheat').disabled = !this.flying;
    requestAnimationFrame(this.draw);
  };

  private notice(): Notice | undefined {
    const { info, cheatTick } = this;
    const { peer } = this.boarding;
    const tick = this.frame?.[0] ?? 0;
    const over = this.ended || tick >= info.ticks;
    const verdict = this.verdicts.get(peer);
    if (this.refusal) return noShip(this.refusal);
    if (verdict) return { ...convicted(verdict, [...this.verdicts.values()]), offerLinks: !over };
    if (this.ended) return finished(this.podium, peer);
    if (!this.socket) return NOTICES.connecting;
    const epochs = cheatTick === undefined ? Infinity : (tick - cheatTick) / info.epoch_ticks;
    if (epochs < AUDIT_EPOCHS) return NOTICES.cheated;
    if (epochs < 2 * AUDIT_EPOCHS) return NOTICES.uncaught;
    if (over) return NOTICES.over;
    return this.piloted.includes(peer) ? undefined : NOTICES.passenger;
  }
}

// The next run's link may differ only in its token, and a browser does not load the page again for that.
addEventListener('hashchange', () => location.reload());

try {
  const info = await get<MatchInfo>('match');
  new Controller(info, lastBoarding() ?? (await board())).start();
} catch (error) {
  showNotice(noShip((error as Error).message));
  element('#again').onclick = () => location.reload();
}

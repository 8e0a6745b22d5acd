// The controller: one ship, two sticks and a cheat button.
import type {
  Boarding,
  Controls,
  Explanation,
  Mark,
  MatchInfo,
  Standing,
  State,
  StreamMessage,
} from '../../api.js';
import { get, getFrames, listen, reasonOf } from '../client.js';
import { FIELD, shipAt } from '../frames.js';
import { standingsAt } from '../../standings.js';
import { board, lastBoarding } from './boarding.js';
import { element, showNotice, showRace, type Notice } from './hud.js';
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
  private changing = false;
  private stalled = false;
  private ending?: Extract<StreamMessage, { type: 'end' }>;

  constructor(
    private readonly info: MatchInfo,
    private boarding: Boarding,
    /** Set while it has no ship: why not. */
    private shipless?: Notice,
  ) {
    try {
      this.chaseView = new ChaseView(info);
    } catch {
      // Without WebGL the page still steers, for a match that is shown on another screen.
    }
  }

  start(): void {
    listen({
      query: () => (this.shipless ? '' : `?key=${this.boarding.key}`),
      opened: (socket) => {
        [this.socket, this.stalled] = [socket, false];
        this.catchUp().catch(() => undefined);
      },
      dropped: () => (this.socket = undefined),
      stalled: (now) => (this.stalled = now),
      frame: (frame) => this.see(frame),
      message: (message) => this.hear(message),
    });
    // A second finger makes no click, so the button acts as it is touched.
    element('#cheat').onpointerdown = () => this.cheat();
    element('#cheat').onclick = ({ detail }) => detail === 0 && this.cheat();
    addEventListener('keydown', ({ code, repeat, ctrlKey, metaKey }) => {
      if (code === 'KeyC' && !repeat && !ctrlKey && !metaKey) this.cheat();
    });
    element('#again').onclick = () => void this.changeShip();
    // A stalled server would get all that was sent meanwhile at once, and take it for a flood.
    setInterval(() => document.hidden || this.stalled || this.send(this.sticks()), SEND_MS);
    requestAnimationFrame(this.draw);
  }

  private get flying(): boolean {
    const stopped = this.frame?.[shipAt(this.boarding.peer) + FIELD.flying] === 0;
    return this.socket !== undefined && !stopped && !this.shipless && !this.ending;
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
    else if (message.type === 'end') this.ending = message;
    else if (message.type === 'error' && message.error.code === 'wrong-key')
      this.shipless ??= NOTICES.lost;
    else if (message.type === 'marks') void this.mark(message.marks);
  }

  private see(frame: Float32Array): void {
    if (frame[0] < (this.frame?.[0] ?? 0)) return;
    this.frame = frame;
    this.chaseView?.add(frame);
  }

  /** After the end no frame comes by itself. */
  private async catchUp(): Promise<void> {
    const [marks, { tick }] = await Promise.all([get<Mark[]>('marks'), get<State>('state')]);
    await Promise.all([this.mark(marks), getFrames(tick, 1, 1).then((frame) => this.see(frame))]);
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
    // The second tap of two finds it asking, or on its new ship.
    if (this.changing || this.notice()?.offers !== 'ship') return;
    this.changing = true;
    try {
      this.boarding = await board();
      this.shipless = this.cheatTick = undefined;
      // What the old socket still brings is of the old ship.
      if (this.socket) this.socket.onmessage = null;
      this.socket?.close();
      this.socket = undefined;
    } catch (error) {
      this.shipless = noShip(reasonOf(error as Error));
    }
    this.changing = false;
  }

  /** A conviction counts at once, though the picture may not have come to it. */
  private get standings(): Standing[] {
    const marks = [...this.marks.values()];
    const standings = standingsAt(marks, this.info.ships.length, this.frame?.[0] ?? 0);
    for (const { kind, peer } of marks) if (kind === 'conviction') standings[peer] = 'convicted';
    return standings;
  }

  private readonly draw = (nowMs: number): void => {
    const { info, frame, standings, shipless } = this;
    const { peer } = this.boarding;
    if (!shipless) this.chaseView?.draw(nowMs, peer, this.heading, { standings });
    if (frame) showRace(info, frame, standings, shipless ? undefined : peer, this.ending?.podium);
    showNotice(this.notice());
    element<HTMLButtonElement>('#cheat').disabled = !this.flying;
    requestAnimationFrame(this.draw);
  };

  private get conviction(): Notice | undefined {
    const { peer } = this.boarding;
    if (this.shipless || this.standings[peer] !== 'convicted') return undefined;
    const verdict = this.verdicts.get(peer);
    return verdict ? convicted(verdict, [...this.verdicts.values()]) : NOTICES.convicted;
  }

  private notice(): Notice | undefined {
    const { info, cheatTick, conviction, shipless, ending } = this;
    const { peer } = this.boarding;
    const tick = this.frame?.[0] ?? 0;
    const over = tick >= info.ticks;
    if (ending) return finished(ending, shipless ? undefined : peer, conviction);
    if (conviction) return { ...conviction, offers: over ? undefined : 'ship' };
    if (over && this.socket && !this.stalled) return NOTICES.settling;
    if (shipless) return shipless;
    if (!this.socket) return NOTICES.connecting;
    if (this.stalled) return NOTICES.stalled;
    const epochs = cheatTick === undefined ? Infinity : (tick - cheatTick) / info.epoch_ticks;
    if (epochs < AUDIT_EPOCHS) return NOTICES.cheated;
    if (epochs < 2 * AUDIT_EPOCHS) return NOTICES.uncaught;
    return this.piloted.includes(peer) ? undefined : NOTICES.passenger;
  }
}

// The next run's link may differ only in its token, and a browser does not load the page again for that.
addEventListener('hashchange', () => location.reload());

try {
  const info = await get<MatchInfo>('match');
  // Whoever gets no ship still follows the match, and sees its podium.
  const controller = await Promise.resolve(lastBoarding() ?? board()).then(
    (boarding) => new Controller(info, boarding),
    (error: Error) => new Controller(info, { peer: 0, key: '' }, noShip(reasonOf(error))),
  );
  controller.start();
} catch (error) {
  showNotice(noShip(reasonOf(error as Error)));
  element('#again').onclick = () => location.reload();
}

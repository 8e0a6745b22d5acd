// The controller: one ship, two sticks and a cheat button.
import type { Boarding, Controls, Explanation, Mark, MatchInfo, StreamMessage } from '../../api.js';
import { get, listen } from '../client.js';
import { FIELD, shipAt } from '../frames.js';
import { standingsAt } from '../standings.js';
import { board, lastBoarding } from './boarding.js';
import { element, showNotice, showRace, showShip, type Notice } from './hud.js';
import { watchSticks } from './sticks.js';
import { Windscreen } from './windscreen.js';

const SEND_MS = 25;
/** After so many epochs, a cheat that nobody has convicted is taken to have passed. */
const AUDIT_EPOCHS = 6;

class Controller {
  private readonly sticks = watchSticks(element('#move'), element('#look'));
  private readonly windscreen?: Windscreen;
  private socket?: WebSocket;
  private heading?: number;
  private frame?: Float32Array;
  private marks: Mark[] = [];
  private cheatTick?: number;
  private verdict?: Explanation;
  private refusal?: string;
  private ended = false;

  constructor(
    private readonly info: MatchInfo,
    private boarding: Boarding,
  ) {
    try {
      this.windscreen = new Windscreen(info);
    } catch {
      // Without WebGL it is still a controller, for a match that is shown on another screen.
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
        this.windscreen?.add(frame);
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
    // Sticks that had to queue would be stale.
    if (open && (controls.cheat || socket.bufferedAmount === 0))
      socket.send(JSON.stringify(controls));
    return open;
  }

  private cheat(): void {
    if (this.send({ ...this.sticks(), cheat: true })) this.cheatTick = this.frame?.[0] ?? 0;
  }

  private hear(message: StreamMessage): void {
    if (message.type === 'helm') this.heading = message.heading;
    else if (message.type === 'end') this.ended = true;
    else if (message.type === 'error' && message.error.code === 'wrong-key') void this.changeShip();
    else if (message.type === 'marks') void this.mark(message.marks);
  }

  private async catchUp(): Promise<void> {
    await this.mark(await get<Mark[]>('marks').catch(() => []));
  }

  /** A mark that comes twice changes no standing. */
  private async mark(marks: Mark[]): Promise<void> {
    this.marks.push(...marks);
    const { peer } = this.boarding;
    if (!marks.some((mark) => mark.kind === 'conviction' && mark.peer === peer)) return;
    this.verdict = await get<Explanation>(`verdicts/${peer}`).catch(() => undefined);
  }

  private async changeShip(): Promise<void> {
    try {
      this.boarding = await board();
      this.refusal = this.verdict = this.cheatTick = undefined;
      this.socket?.close();
      this.socket = undefined;
    } catch (error) {
      this.refusal = (error as Error).message;
    }
  }

  private readonly draw = (nowMs: number): void => {
    const { info, frame } = this;
    const { peer } = this.boarding;
    const standings = standingsAt(this.marks, info.ships.length, frame?.[0] ?? 0);
    this.windscreen?.draw(nowMs, peer, this.heading, { standings });
    showShip(peer, standings[peer]);
    if (frame) showRace(info, frame, peer);
    showNotice(this.notice());
    element<HTMLButtonElement>('#cheat').disabled = !this.flying;
    requestAnimationFrame(this.draw);
  };

  private notice(): Notice | undefined {
    const { info, verdict, cheatTick } = this;
    const tick = this.frame?.[0] ?? 0;
    const over = this.ended || tick >= info.ticks;
    if (this.refusal) return noShip(this.refusal);
    if (verdict) {
      const { detail, segment } = verdict;
      const text = sentence(detail);
      return {
        title: 'Convicted',
        text,
        tone: 'convicted',
        committee: segment?.committee,
        ways: !over,
      };
    }
    if (!this.socket && !this.ended)
      return {
        title: 'Connecting…',
        text: 'The computer flies your ship meanwhile.',
        tone: 'suspected',
      };
    if (cheatTick !== undefined && !this.ended) {
      const epochs = (tick - cheatTick) / info.epoch_ticks;
      if (epochs < AUDIT_EPOCHS)
        return {
          title: 'You teleported',
          text: 'Your ship signs that, and the referees get it.',
          tone: 'suspected',
        };
      if (epochs < 2 * AUDIT_EPOCHS)
        return { title: 'No verdict', text: 'So far, you have got away with it.', tone: 'clear' };
    }
    return over
      ? { title: 'The race is over', text: 'The terminal has the result.', tone: 'clear' }
      : undefined;
  }
}

function noShip(reason: string): Notice {
  return { title: 'No ship', text: sentence(reason), tone: 'suspected', ways: true };
}

function sentence(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
}

try {
  const info = await get<MatchInfo>('match');
  new Controller(info, lastBoarding() ?? (await board())).start();
} catch (error) {
  showNotice(noShip((error as Error).message));
  element('#again').onclick = () => location.reload();
}

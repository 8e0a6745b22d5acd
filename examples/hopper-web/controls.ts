// The keyboard and the touch pad, as hopper's one byte of input.
import { KEYS } from 'scrutineer/hopper';
import { element } from './panels.js';

// prettier-ignore
const BINDINGS: Record<string, number | undefined> = {
  KeyW: KEYS.north, KeyA: KEYS.west, KeyS: KEYS.south, KeyD: KEYS.east,
  ArrowUp: KEYS.north, ArrowLeft: KEYS.west, ArrowDown: KEYS.south, ArrowRight: KEYS.east,
  Space: KEYS.jump, ShiftLeft: KEYS.dash, ShiftRight: KEYS.dash,
};
/** In pixels from the stick's centre. */
const STICK = { dead: 14, reach: 36 };

export class Controls {
  /** The bits that each key, button or stick holds down. */
  private readonly held = new Map<string, number>();
  /** A tap between two ticks still counts. */
  private tapped = 0;

  constructor(cheat: () => void) {
    addEventListener('keydown', (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector(':modal'))
        return;
      if (event.code === 'KeyC') cheat();
      const bits = BINDINGS[event.code];
      if (!bits) return;
      event.preventDefault();
      this.press(event.code, bits);
    });
    addEventListener('keyup', ({ code }) => this.held.delete(code));
    addEventListener('blur', () => this.held.clear());
    element('cheat').addEventListener('click', cheat);
    for (const name of ['jump', 'dash'] as const) this.follow(name, () => KEYS[name]);
    this.follow('stick', ({ clientX, clientY }) => {
      const { x, y, width, height } = element('stick').getBoundingClientRect();
      const [right, down] = [clientX - x - width / 2, clientY - y - height / 2];
      const length = Math.hypot(right, down);
      const scale = STICK.reach / Math.max(STICK.reach, length);
      element('knob').style.translate = `${right * scale}px ${down * scale}px`;
      // Eight directions, each as wide as the others.
      const least = Math.max(STICK.dead, length * Math.sin(Math.PI / 8));
      const along = (by: number, less: number, more: number): number =>
        by < -least ? less : by > least ? more : 0;
      return along(right, KEYS.west, KEYS.east) | along(down, KEYS.north, KEYS.south);
    });
  }

  read(): number {
    const bits = [...this.held.values()].reduce((all, one) => all | one, this.tapped);
    this.tapped = 0;
    return bits;
  }

  private press(source: string, bits: number): void {
    this.held.set(source, bits);
    this.tapped |= bits;
  }

  /** Holds `bitsAt` for as long as a finger that began on the element stays down. */
  private follow(id: string, bitsAt: (event: PointerEvent) => number): void {
    const target = element(id);
    target.addEventListener('pointerdown', (event) => {
      target.setPointerCapture(event.pointerId);
      target.classList.add('held');
      this.press(id, bitsAt(event));
    });
    target.addEventListener('pointermove', (event) => {
      if (this.held.has(id)) this.held.set(id, bitsAt(event));
    });
    target.addEventListener('lostpointercapture', () => {
      target.classList.remove('held');
      this.held.delete(id);
    });
  }
}

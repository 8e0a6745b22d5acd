import type { Sticks } from '../../api.js';

/** How far a thumb moves for a full deflection, in CSS pixels. */
const FULL_DEFLECTION_PX = 56;
const DEAD_ZONE = 0.1;
/** Keys are named by position, so that they lie together in any keyboard layout. */
const KEYS: Record<keyof Sticks, [less: string, more: string]> = {
  right: ['KeyA', 'KeyD'],
  forward: ['KeyS', 'KeyW'],
  turn: ['ArrowLeft', 'ArrowRight'],
  up: ['ArrowDown', 'ArrowUp'],
};

/** Half of the screen. Its stick is centred wherever a touch begins. */
class Pad {
  x = 0;
  y = 0;
  private touch?: { id: number; x: number; y: number };
  private readonly ring: HTMLElement;
  private readonly knob: HTMLElement;

  constructor(private readonly area: HTMLElement) {
    this.ring = area.querySelector('.stick')!;
    this.knob = area.querySelector('i')!;
    area.onpointerdown = (event) => this.press(event);
    area.onpointermove = (event) => this.drag(event);
    area.onpointerup = area.onpointercancel = (event) => this.lift(event);
    area.oncontextmenu = (event) => event.preventDefault();
  }

  private press({ pointerId: id, clientX: x, clientY: y }: PointerEvent): void {
    if (this.touch) return;
    this.touch = { id, x, y };
    this.area.setPointerCapture(id);
    this.area.classList.add('held');
    this.ring.style.left = `${x - this.area.offsetLeft}px`;
    this.ring.style.top = `${y}px`;
  }

  private drag({ pointerId, clientX, clientY }: PointerEvent): void {
    if (pointerId !== this.touch?.id) return;
    const [dx, dy] = [clientX - this.touch.x, clientY - this.touch.y];
    const reach = Math.hypot(dx, dy) || 1;
    const shown = Math.min(reach, FULL_DEFLECTION_PX);
    const strength = Math.max(0, shown / FULL_DEFLECTION_PX - DEAD_ZONE) / (1 - DEAD_ZONE);
    [this.x, this.y] = [(strength * dx) / reach, (-strength * dy) / reach];
    this.knob.style.translate = `${(shown * dx) / reach}px ${(shown * dy) / reach}px`;
  }

  private lift({ pointerId }: PointerEvent): void {
    if (pointerId !== this.touch?.id) return;
    this.touch = undefined;
    this.x = this.y = 0;
    this.area.classList.remove('held');
    this.ring.style.left = this.ring.style.top = this.knob.style.translate = '';
  }
}

/** Listens to two pads and the keyboard. Returns a function that reads the sticks. */
export function watchSticks(left: HTMLElement, right: HTMLElement): () => Sticks {
  const [move, look] = [new Pad(left), new Pad(right)];
  const down = new Set<string>();
  addEventListener('keydown', ({ code, ctrlKey, metaKey }) => ctrlKey || metaKey || down.add(code));
  addEventListener('keyup', ({ code }) => down.delete(code));
  // A key that is let go in another window is never reported.
  addEventListener('blur', () => down.clear());
  const axis = (name: keyof Sticks, touched: number): number => {
    const [less, more] = KEYS[name].map((code) => Number(down.has(code)));
    return Math.max(-1, Math.min(1, touched + more - less));
  };
  return () => ({
    right: axis('right', move.x),
    forward: axis('forward', move.y),
    turn: axis('turn', look.x),
    up: axis('up', look.y),
  });
}

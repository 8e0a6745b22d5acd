// Draws the level and the hoppers on a 2D canvas, in perspective from the south.
import hopper, { isDashing, nextCoin } from 'scrutineer/hopper';
import type { Row } from './roster.js';

type Point = readonly [x: number, y: number, z: number];
type Box = Record<'west' | 'south' | 'east' | 'north' | 'top', number>;

const CAMERA = { tilt: 0.78, distance: 52 };
/** The level's size on the screen, in metres. A screen too small for it follows the player. */
const VIEW = { width: 34, height: 19, leastPixels: 25 };
/** Updates come 20 times a second, so the others glide towards their last. */
const GLIDE_MS = 55;
const TRAIL_MS = 450;
const GOLD = '#ffd24a';
const RED = '#ff5c6c';

const BOXES: Box[] = hopper.level!({ options: {} }).flatMap((shape) => {
  if (!('size' in shape)) return [];
  const [[x, y, z], [width, depth, height]] = [shape.position, shape.size];
  const top = z + height / 2;
  const sides = {
    west: x - width / 2,
    east: x + width / 2,
    south: y - depth / 2,
    north: y + depth / 2,
  };
  return { ...sides, top };
});
const covers = (box: Box, x: number, y: number): boolean =>
  x >= box.west && x <= box.east && y >= box.south && y <= box.north;
/** The top of the highest box there that is lower than `below`. */
const groundAt = (x: number, y: number, below = Infinity): number =>
  Math.max(
    -1.4,
    ...BOXES.filter((box) => covers(box, x, y) && box.top < below).map(({ top }) => top),
  );

export class Arena {
  /** Called for each frame. */
  hoppers: () => Row[] = () => [];
  private readonly pen: CanvasRenderingContext2D;
  /** Where each was last drawn, newest first. */
  private trails = new Map<string, Point[]>();
  private focus = [0, 0];
  private pixels = 1;
  private lastMs = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.pen = canvas.getContext('2d')!;
    requestAnimationFrame(this.draw);
  }

  private readonly draw = (nowMs: number): void => {
    requestAnimationFrame(this.draw);
    const rows = this.hoppers().filter(({ state, silent }) => state && !silent);
    this.glide(rows, nowMs - this.lastMs);
    this.lastMs = nowMs;
    const at = (row: Row): Point => this.trails.get(row.id)![0];
    const me = rows.find(({ isMe }) => isMe);
    this.aim(me && at(me));

    rows.sort((a, b) => at(b)[1] - at(a)[1]);
    for (const row of rows) if (at(row)[2] < -0.3) this.drawHopper(row);
    for (const box of BOXES) this.drawBox(box);
    const coin = me && nextCoin(me.state!, me.place);
    if (coin) this.drawCoin(coin, nowMs);
    if (coin) this.drawPointer(at(me), coin);
    for (const row of rows) if (at(row)[2] >= -0.3) this.drawHopper(row);
  };

  private glide(rows: Row[], frameMs: number): void {
    const share = 1 - Math.exp(-frameMs / GLIDE_MS);
    const trails = rows.map(({ id, state, isMe }): [string, Point[]] => {
      const to = hopper.position(state!);
      const trail = this.trails.get(id) ?? [to];
      const [from] = trail;
      if (Math.hypot(...to.map((value, axis) => value - from[axis])) > 5) return [id, [to]];
      const [x, y, z] = from.map((value, axis) => value + (to[axis] - value) * (isMe ? 1 : share));
      return [id, [[x, y, z], ...trail.slice(0, Math.ceil(TRAIL_MS / frameMs))]];
    });
    this.trails = new Map(trails);
  }

  private aim([x, y]: Point = [0, 0, 0]): void {
    const { canvas, pen } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const ratio = Math.min(2, devicePixelRatio);
    const size = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    pen.setTransform(ratio, 0, 0, ratio, size[0] / 2, size[1] / 2);
    pen.clearRect(-width, -height, 2 * width, 2 * height);
    this.pixels = Math.max(VIEW.leastPixels, Math.min(width / VIEW.width, height / VIEW.height));
    const within = (value: number, hidden: number): number =>
      Math.sign(value) * Math.min(Math.abs(value), Math.max(0, hidden / 2));
    this.focus = [
      within(x, VIEW.width - width / this.pixels),
      within(y, 2 * (VIEW.height - height / this.pixels)) - 1.4,
    ];
  }

  /** Its place on the canvas, and the pixels to a metre there. */
  private project(x: number, y: number, z: number): [x: number, y: number, metre: number] {
    const [sin, cos] = [Math.sin(CAMERA.tilt), Math.cos(CAMERA.tilt)];
    const [east, north] = [x - this.focus[0], y - this.focus[1]];
    const metre = (this.pixels * CAMERA.distance) / (CAMERA.distance + north * cos - z * sin);
    return [east * metre, -(north * sin + z * cos) * metre, metre];
  }

  private trace(...points: Point[]): void {
    points.forEach((point, i) => {
      const [x, y] = this.project(...point);
      this.pen[i === 0 ? 'moveTo' : 'lineTo'](x, y);
    });
  }

  private fill(colour: string, shape: () => void): void {
    this.pen.beginPath();
    shape();
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  private stroke(colour: string, width: number, shape: () => void): void {
    this.pen.beginPath();
    shape();
    Object.assign(this.pen, {
      strokeStyle: colour,
      lineWidth: width,
      lineJoin: 'round',
      lineCap: 'round',
    });
    this.pen.stroke();
  }

  // prettier-ignore
  private drawBox({ west, south, east, north, top }: Box): void {
    const bottom = groundAt(west, south, top);
    const light = top > 0 ? 36 + 10 * top : 26;
    const shade = (by: number): string => `hsl(${222 + 16 * top} 44% ${light + by}%)`;
    const face = (x: number, y: number, toX: number, toY: number) => () =>
      this.trace([x, y, top], [toX, toY, top], [toX, toY, bottom], [x, y, bottom]);
    const lid = (): void =>
      this.trace([west, south, top], [east, south, top], [east, north, top], [west, north, top], [west, south, top]);
    const side = this.focus[0] < west ? west : east;
    this.fill(shade(-13), face(side, south, side, north));
    this.fill(shade(top > 0 ? -16 : -7), face(west, south, east, south));
    this.fill(shade(0), lid);
    this.stroke(shade(3), 1, () => {
      for (let x = west + 1; x < east; x++) this.trace([x, south, top], [x, north, top]);
      for (let y = south + 1; y < north; y++) this.trace([west, y, top], [east, y, top]);
    });
    this.stroke(shade(22), 1.5, lid);
  }

  private disc([x, y, z]: Point, radius: number): void {
    const [left, down, metre] = this.project(x, y, z);
    this.pen.ellipse(left, down, radius * metre, radius * metre * Math.sin(CAMERA.tilt), 0, 0, 7);
  }

  private drawCoin([x, y, z]: Point, nowMs: number): void {
    const pulse = (nowMs / 1200) % 1;
    this.fill('#ffd24a2a', () => this.disc([x, y, z], 0.8));
    this.stroke(`rgb(255 210 74 / ${1 - pulse})`, 2, () => this.disc([x, y, z], 0.8 + pulse));
    const [left, down, metre] = this.project(x, y, z + 0.95 + 0.12 * Math.sin(nowMs / 260));
    const turn = 0.45 + 0.55 * Math.abs(Math.cos(nowMs / 420));
    const face = (radius: number) => () =>
      this.pen.ellipse(left, down, radius * turn * metre, radius * metre, 0, 0, 7);
    this.fill(GOLD, face(0.5));
    this.stroke('#d99a16', 0.08 * metre, face(0.3));
  }

  /** An arrow beside the player, since its coin may be off the screen. */
  private drawPointer([x, y, z]: Point, coin: Point): void {
    if (Math.hypot(coin[0] - x, coin[1] - y) < 4.5) return;
    const bearing = Math.atan2(coin[1] - y, coin[0] - x);
    const at = (turn: number, reach: number): Point => [
      x + reach * Math.cos(bearing + turn),
      y + reach * Math.sin(bearing + turn),
      z,
    ];
    this.fill(GOLD, () => this.trace(at(0, 3.6), at(0.13, 2.9), at(0, 3.05), at(-0.13, 2.9)));
  }

  private drawHopper({ id, name, colour, isMe, standing, state }: Row): void {
    const { pen } = this;
    const trail = this.trails.get(id)!;
    const [[x, y, z], before] = [trail[0], trail.at(4) ?? trail[0]];
    const caught = standing === 'convicted';
    const ground = groundAt(x, y);
    if (z > ground - 0.3 && ground >= 0) {
      this.fill('#0006', () => this.disc([x, y, ground], 0.55));
      if (isMe) this.stroke(colour, 2, () => this.disc([x, y, ground], 0.85));
    }
    const [left, down, metre] = this.project(x, y, z);
    for (const share of [0.3, 0.6, 1])
      this.stroke(colour + (isDashing(state!) ? '50' : '1c'), (0.65 - 0.45 * share) * metre, () =>
        this.trace(
          ...trail.slice(0, 1 + share * trail.length).map(([x, y, z]): Point => [x, y, z + 0.5]),
        ),
      );

    const stretch = 1 + Math.min(0.2, Math.abs(z - before[2]) / 3);
    const [width, height] = [(1.05 * metre) / stretch, 1.1 * metre * stretch];
    const body = (): void =>
      pen.roundRect(left - width / 2, down - height, width, height, [
        0.5 * metre,
        0.5 * metre,
        0.25 * metre,
        0.25 * metre,
      ]);
    this.fill(colour, body);
    this.stroke(caught ? RED : '#0b1020', caught ? 3 : 1.5, body);
    const look = 0.12 * Math.max(-1, Math.min(1, 3 * (x - before[0])));
    for (const side of [-0.19, 0.19])
      this.fill('#0b1020', () =>
        pen.ellipse(
          left + (side + look) * metre,
          down - 0.6 * height,
          0.08 * metre,
          0.13 * metre,
          0,
          0,
          7,
        ),
      );

    const label = caught ? `${name} · convicted` : isMe ? 'You' : name;
    Object.assign(pen, { font: '700 13px system-ui, sans-serif', textAlign: 'center' });
    Object.assign(pen, { strokeStyle: '#0b1020', lineWidth: 4, fillStyle: caught ? RED : '#fff' });
    pen.strokeText(label, left, down - height - 8);
    pen.fillText(label, left, down - height - 8);
  }
}

// A small platformer. Lengths are whole tenths of a millimetre, and speeds are per tick, meant for 60 a second.
import type { GameModule, Other, Point, StepContext } from '../module/contract.js';
import { hopperShader } from './shader.js';

const METRE = 10_000;
const [RUN, JUMP, GRAVITY, STAIR, SHOVE] = [1000, 1800, 70, 3000, 1500];
const DASH = { factor: 3, ticks: 10, cooldown: 90 };
/** In metres. */
const COIN_REACH = 0.6;
/** The bits of the one byte of input. */
export const KEYS = { west: 1, east: 2, south: 4, north: 8, jump: 16, dash: 32 };

/** In metres: west, south, east, north and top. The gap between the two floors is the pit. */
// prettier-ignore
const BLOCKS = [
  [-14, -10, -1, 10, 0], [1, -10, 14, 10, 0],
  [5, 3, 12, 9, 0.25], [7, 4, 12, 9, 0.5], [9, 5, 12, 9, 0.75],
  [-8, -8, -7, 6, 1.5], [6, -7, 9, -4, 1.5],
];
// prettier-ignore
const COINS: Point[] = [
  [-4, 0, 0], [10.5, 7, 0.75], [-11, 3, 0], [7.5, -5.5, 1.5], [4, 0, 0], [-11, -6, 0],
];

export interface Hopper {
  x: number;
  y: number;
  z: number;
  vz: number;
  cooldown: number;
  coins: number;
}
type Context = StepContext<Record<string, never>>;

function heightAt(x: number, y: number): number {
  const under = BLOCKS.filter(
    ([west, south, east, north]) =>
      x >= west * METRE && x <= east * METRE && y >= south * METRE && y <= north * METRE,
  );
  return Math.max(-Infinity, ...under.map((block) => block[4] * METRE));
}

function start(player: number): Pick<Hopper, 'x' | 'y' | 'z' | 'vz'> {
  return { x: -4 * METRE, y: ((player % 16) - 8) * METRE, z: 0, vz: 0 };
}

const positionOf = ({ x, y, z }: Hopper): Point => [x / METRE, y / METRE, z / METRE];
export const isDashing = ({ cooldown }: Hopper): boolean => cooldown > DASH.cooldown - DASH.ticks;
export const nextCoin = ({ coins }: Hopper, player: number): Point =>
  COINS[(coins + player) % COINS.length];
const isNear = (state: Hopper, point: Point, metres: number): boolean =>
  positionOf(state).every((value, axis) => Math.abs(value - point[axis]) < metres);

/** `bent` is how the cheats break the rules. */
function step(
  state: Hopper,
  [keys = 0]: Uint8Array,
  { player, others }: Context,
  bent: { airJump?: boolean; noWalls?: boolean; run?: number } = {},
): Hopper {
  const held = (key: number): number => (keys & key ? 1 : 0);
  if (state.cooldown > 0) state.cooldown--;
  else if (held(KEYS.dash)) state.cooldown = DASH.cooldown;
  if (held(KEYS.jump) && (bent.airJump || state.z === heightAt(state.x, state.y))) state.vz = JUMP;

  const speed = (bent.run ?? RUN) * (isDashing(state) ? DASH.factor : 1);
  // However many others claim to be here, a shove has one strength.
  const shove = (axis: number): number =>
    others.length > 0 ? SHOVE * Math.sign(positionOf(state)[axis] - others[0].position[axis]) : 0;
  const x = state.x + speed * (held(KEYS.east) - held(KEYS.west)) + shove(0);
  const y = state.y + speed * (held(KEYS.north) - held(KEYS.south)) + shove(1);
  if (bent.noWalls || heightAt(x, y) <= state.z + STAIR) [state.x, state.y] = [x, y];

  const ground = heightAt(state.x, state.y);
  state.z += state.vz -= GRAVITY;
  if (state.z <= ground) [state.z, state.vz] = [ground, 0];
  if (state.z < -5 * METRE) Object.assign(state, start(player));
  if (isNear(state, nextCoin(state, player), COIN_REACH)) state.coins++;
  return state;
}

/** The edge is found with the floats of `isNear`, which a shader does not have. */
function takenWithin(metres: number): [least: number, most: number] {
  const edge = (way: number): number => {
    const place = Math.round((metres + way * COIN_REACH) * METRE);
    return Math.abs(place / METRE - metres) < COIN_REACH ? place : place - way;
  };
  return [edge(-1), edge(1)];
}

function wgsl(): string {
  const prefixed = (prefix: string, values: Record<string, number>): Record<string, number> =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [prefix + name.toUpperCase(), value]),
    );
  return hopperShader({
    constants: {
      METRE,
      RUN,
      JUMP,
      GRAVITY,
      STAIR,
      SHOVE,
      ...prefixed('DASH_', DASH),
      ...prefixed('KEY_', KEYS),
    },
    blocks: BLOCKS.map((block) => block.map((metres) => metres * METRE)),
    coins: COINS.map((coin) => coin.map(takenWithin)),
  });
}

const hopper: GameModule<Hopper, Record<string, never>> = {
  name: 'hopper',
  version: 1,
  spawn: ({ player }) => ({ ...start(player), cooldown: 0, coins: 0 }),
  step: (state, input, context) => step(state, input, context),
  wgsl,
  save({ x, y, z, vz, cooldown, coins }) {
    const view = new DataView(new ArrayBuffer(17));
    [x, y, z].forEach((value, axis) => view.setInt32(4 * axis, value));
    view.setInt16(12, vz);
    view.setUint16(14, coins);
    view.setUint8(16, cooldown);
    return new Uint8Array(view.buffer);
  },
  restore({ buffer }) {
    const view = new DataView(buffer);
    const [x, y, z] = [0, 4, 8].map((offset) => view.getInt32(offset));
    return {
      x,
      y,
      z,
      vz: view.getInt16(12),
      coins: view.getUint16(14),
      cooldown: view.getUint8(16),
    };
  },
  position: positionOf,
  score: ({ coins }) => coins,

  // Whoever ends an epoch in a dash leaves a shock wave there, which shoves the others.
  meeting: {
    range: 15,
    pose: (state) => Uint8Array.of(Number(isDashing(state))),
    touches: (state, { pose, position }: Other) => pose[0] === 1 && isNear(state, position, 1),
  },
  explain: (claimed, legal) =>
    claimed.cooldown === legal.cooldown
      ? undefined
      : `it claims ${claimed.cooldown} ticks until its next dash, and the rules give ${legal.cooldown}`,
  level: () => [
    ...BLOCKS.map(([west, south, east, north, top]) => ({
      position: [(west + east) / 2, (south + north) / 2, (top - 1) / 2] as const,
      size: [east - west, north - south, top + 1] as const,
    })),
    ...COINS.map(([x, y, z]) => ({ position: [x, y, z + 0.4] as const, radius: 0.25 })),
  ],

  bot(state, { player, random }) {
    const [dx, dy] = [0, 1].map((axis) => nextCoin(state, player)[axis] - positionOf(state)[axis]);
    const [east, north] = [dx, dy].map((gap) => (Math.abs(gap) > 0.3 ? Math.sign(gap) : 0));
    const ahead = heightAt(state.x + east * RUN, state.y + north * RUN);
    const jumps = ahead === -Infinity || ahead > state.z + STAIR || random() < 0.01;
    const dashes = Math.abs(dx) > 4 && random() < 0.03;
    const steering = [KEYS.west, 0, KEYS.east][east + 1] | [KEYS.south, 0, KEYS.north][north + 1];
    return Uint8Array.of(steering | (jumps ? KEYS.jump : 0) | (dashes ? KEYS.dash : 0));
  },
  cheats: {
    'air-jump': (state, input, context) => step(state, input, context, { airJump: true }),
    'no-cooldown': (state, input, context) =>
      step(isDashing(state) ? state : { ...state, cooldown: 0 }, input, context),
    speed: (state, input, context) => step(state, input, context, { run: RUN + 1 }),
    'through-walls': (state, input, context) => step(state, input, context, { noWalls: true }),
    'phantom-coin': (state, input, context) =>
      step({ ...state, coins: state.coins + Number(context.tick % 120 === 0) }, input, context),
  },
};

export default hopper;

// Hopper's `step` in WGSL. Its state is the 17 bytes that `save` gives, in five words.

/** What the shader takes from the game, so that each rule is written once. */
export interface HopperRules {
  constants: Record<string, number>;
  /** West, south, east, north and top. */
  blocks: readonly (readonly number[])[];
  /** For each coin and axis: the least and the greatest place from which it is taken. */
  coins: readonly (readonly (readonly [number, number])[])[];
}

export function hopperShader({ constants, blocks, coins }: HopperRules): string {
  const corners = (side: number): string =>
    coins.map((axes) => `vec3i(${axes.map((ends) => ends[side]).join()})`).join();
  const grounds = blocks.map(
    ([west, south, east, north, top]) =>
      `height = select(height, ${top}, all((at >= vec2(${west}, ${south})) & (at <= vec2(${east}, ${north}))) & (${top} > height));`,
  );
  return /* wgsl */ `
${Object.entries(constants)
  .map(([name, value]) => `const ${name} = ${value};`)
  .join('\n')}
const COIN_LOW = array(${corners(0)});
const COIN_HIGH = array(${corners(1)});
const PIT = -(1 << 30);

/** \`save\` is big-endian. */
fn swapped(word: i32) -> i32 {
  let bits = u32(word);
  return i32((bits << 24) | ((bits & 0xff00) << 8) | ((bits >> 8) & 0xff00) | (bits >> 24));
}

fn placeOf(state: State) -> vec3i {
  return vec3(swapped(state[0]), swapped(state[1]), swapped(state[2]));
}

fn score(state: State) -> i32 {
  return swapped(state[3]) & 0xffff;
}

fn heightAt(at: vec2i) -> i32 {
  var height = PIT;
  ${grounds.join('\n  ')}
  return height;
}

fn within(values: vec3i, bound: i32) -> bool {
  return all(values > vec3(-bound)) & all(values < vec3(bound));
}

/** In 1/4,096 of our unit, which is 1/625 of the other's. Near each other, nothing wraps or is rounded. */
fn awayFrom(other: Other, place: vec3i) -> vec3i {
  return place * 4096 - other.position * 625;
}

fn touches(state: State, other: Other, context: Context) -> bool {
  let near = within(other.position, 45 << 16) & within(awayFrom(other, placeOf(state)), 4096 * METRE);
  return (poseByte(other, 0) == 1) & near;
}

fn held(key: i32) -> i32 {
  return i32((input(0) & key) != 0);
}

fn step(state: State, context: Context) -> State {
  var place = placeOf(state);
  var vz = swapped(state[3]) >> 16;
  var coins = score(state);
  var cooldown = state[4];
  // No play gets here, and the game's own numbers would not wrap as these do.
  if !within(place, 40 * METRE) | (vz < -30000) | (coins == 0xffff) {
    decline();
  }

  if cooldown > 0 {
    cooldown--;
  } else if held(KEY_DASH) == 1 {
    cooldown = DASH_COOLDOWN;
  }
  if (held(KEY_JUMP) == 1) & (place.z == heightAt(place.xy)) {
    vz = JUMP;
  }

  let speed = RUN * select(1, DASH_FACTOR, cooldown > DASH_COOLDOWN - DASH_TICKS);
  var next = place.xy + speed * vec2(held(KEY_EAST) - held(KEY_WEST), held(KEY_NORTH) - held(KEY_SOUTH));
  if context.others > 0 {
    let away = awayFrom(otherAt(0), place).xy;
    next += SHOVE * (vec2i(away > vec2(0)) - vec2i(away < vec2(0)));
  }
  if heightAt(next) <= place.z + STAIR {
    place = vec3(next, place.z);
  }

  let ground = heightAt(place.xy);
  vz -= GRAVITY;
  place.z += vz;
  if place.z <= ground {
    place.z = ground;
    vz = 0;
  }
  if place.z < -5 * METRE {
    place = vec3(-4, context.player % 16 - 8, 0) * METRE;
    vz = 0;
  }
  let coin = (coins + context.player) % ${coins.length};
  coins += i32(all(place >= COIN_LOW[coin]) & all(place <= COIN_HIGH[coin]));
  return State(swapped(place.x), swapped(place.y), swapped(place.z), swapped((vz << 16) | coins), cooldown);
}
`;
}

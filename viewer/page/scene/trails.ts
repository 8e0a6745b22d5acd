import { Color, Vector3 } from 'three';
import type { MatchInfo, Standing } from '../../api.js';
import { presenceAt } from '../../stays.js';
import { shipAt, type Frames } from '../frames.js';
import { COLOUR } from './palette.js';
import { Strokes } from './strokes.js';

/** How far back a page must keep its frames. */
export const TRAIL_S = 4;
const [from, to] = [new Vector3(), new Vector3()];
const [fromColour, toColour] = [new Color(), new Color()];

/** Trails are drawn from past frames, so that they are right after a jump in time. */
export class Trails extends Strokes {
  private readonly ticks: number;
  private readonly spacing: number;

  constructor(private readonly info: MatchInfo) {
    const ships = info.ships.length;
    const pieces = Math.max(4, Math.min(60, Math.floor(6000 / ships)));
    super(ships * (pieces + 1), { linewidth: ships > 100 ? 1.2 : 2 });
    // These lines have no opacity for each vertex, so a dark colour stands for a faint one. Their
    // round ends would show as beads, and are left out.
    this.material.fragmentShader = this.material.fragmentShader.replace(
      '#include <tonemapping_fragment>',
      `if (abs(vUv.y) > 1.0) discard;
      float light = max(1e-4, max(gl_FragColor.r, max(gl_FragColor.g, gl_FragColor.b)));
      gl_FragColor = vec4(gl_FragColor.rgb / light, light);`,
    );
    this.ticks = TRAIL_S * info.tick_rate;
    this.spacing = Math.ceil(this.ticks / pieces);
  }

  show(pose: Float32Array, frames: Frames, standings: Standing[], strength: number): void {
    const now = pose[0];
    const light = (frame: Float32Array) => strength * (1 - (now - frame[0]) / this.ticks) ** 1.4;
    this.begin();
    let newer = pose;
    for (let tick = now - (now % this.spacing); tick >= 0; tick -= this.spacing) {
      const older = frames.atOrBefore(tick);
      if (!older || now - older[0] > this.ticks) break;
      if (older[0] === newer[0]) continue;
      const [fromLight, toLight] = [light(newer), light(older)];
      for (let ship = 0; ship < standings.length; ship++) {
        if (presenceAt(this.info.ships[ship], now) !== 'here') continue;
        this.put(
          from.fromArray(newer, shipAt(ship)),
          to.fromArray(older, shipAt(ship)),
          fromColour.copy(COLOUR[standings[ship]]).multiplyScalar(fromLight),
          toColour.copy(COLOUR[standings[ship]]).multiplyScalar(toLight),
        );
      }
      newer = older;
    }
  }
}

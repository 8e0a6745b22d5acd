import seedrandom from 'seedrandom';
import { Links, type Access, type Conditions, type Path } from '../../net/links.js';

type Given = Partial<Conditions & Path & Access>;

/** Links that are alike for all nodes, and perfect but for what is given. */
export function linksAmong(nodes: number, given: Given = {}, seed = 'links'): Links {
  const { jitterMs = 0, loss = 0, lossBurst = 1, ...rest } = given;
  const { up = Infinity, down = Infinity, queueMs = 250, ...conditions } = rest;
  const perfect: Conditions = {
    latencyMs: () => 0,
    pathOf: () => ({ jitterMs, loss, lossBurst }),
    accessOf: () => ({ up, down, queueMs }),
    duplicates: 0,
    reordering: 0,
    outages: [],
  };
  return new Links(nodes, { ...perfect, ...conditions }, (sender) =>
    seedrandom(`${seed}/${sender}`),
  );
}

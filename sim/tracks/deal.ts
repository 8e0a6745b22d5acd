import type { Label } from '../../logs/folder.js';
import { isRecording } from '../../logs/recording/format.js';
import type { RaceScenario } from '../scenario/schema.js';
import { recordedRoute } from './recorded.js';
import type { Remarks, Route } from './route.js';
import { writtenRoutes } from './written.js';

/** A route for each peer: the scenario's tracks, dealt in turn. Undefined where pilots fly. */
export async function dealRoutes(
  scenario: RaceScenario,
  ticks: number,
  remarks: Remarks,
): Promise<Route[] | undefined> {
  const { tracks, peers } = scenario;
  if (!tracks) return undefined;
  const routes: Route[] = [];
  let found = 0;
  for (const [i, file] of tracks.files.entries()) {
    const makers = isRecording(file)
      ? [() => recordedRoute(file, scenario, ticks)]
      : await writtenRoutes(file, scenario, ticks, remarks);
    found += makers.length;
    for (const make of makers.slice(0, peers - routes.length))
      routes.push(labelled(make(), tracks.labels?.[i] ?? 'none', remarks));
  }
  if (found > peers)
    remarks.warnings.push(`only the first ${peers} of ${found} tracks are flown; raise peers`);
  return Array.from({ length: peers }, (_, peer) => routes[peer % routes.length]);
}

/** A label overrules what the harness makes of the track itself. */
function labelled(route: Route, label: Label | 'none', { warnings }: Remarks): Route {
  if (label === 'none') return route;
  if (label === 'clean') return { ...route, cheatsAt: () => false };
  for (let tick = 1; tick <= route.track.ticks; tick++) if (route.cheatsAt(tick)) return route;
  if (route.cheatsLater) return route;
  warnings.push(
    `${route.name}: it is labelled a cheat, but nothing says when, so it counts as one from its start`,
  );
  return { ...route, cheatsUnseen: true };
}

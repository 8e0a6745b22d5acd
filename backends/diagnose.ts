import { BACKEND_NAMES, type BackendName } from './backend.js';
import { openAlone, SIMD_THREADS } from './open.js';
import { MIN_TUNED_SAMPLES } from './autotuner.js';
import { reasonOf } from '../io/reason.js';

export type BackendHealth =
  | { backend: BackendName; available: true; device: string; software: boolean }
  /** The reason says what to install. */
  | { backend: BackendName; available: false; reason: string };

export interface Diagnosis {
  format: 1;
  backends: BackendHealth[];
  /** What `auto` starts on, and from how many samples in a call it tries the GPU: null for never. */
  auto: { backend: BackendName; threads: number; gpu_from_samples: number | null };
}

/** Opens each backend in turn, self-tests it, and closes it. */
export async function surveyBackends(): Promise<BackendHealth[]> {
  const health: BackendHealth[] = [];
  for (const name of BACKEND_NAMES) {
    const backend = await openAlone(name).catch(reasonOf);
    if (typeof backend === 'string') {
      health.push({ backend: name, available: false, reason: backend });
      continue;
    }
    await backend.close();
    const { device, software = false } = backend;
    health.push({ backend: name, available: true, device, software });
  }
  return health;
}

export async function diagnose(): Promise<Diagnosis> {
  const backends = await surveyBackends();
  const suitsAuto = (name: BackendName): boolean =>
    backends.some((health) => health.backend === name && health.available && !health.software);
  const auto: Diagnosis['auto'] = {
    backend: suitsAuto('simd') ? 'simd' : 'js',
    threads: suitsAuto('simd') ? SIMD_THREADS : 1,
    gpu_from_samples: suitsAuto('gpu') ? MIN_TUNED_SAMPLES : null,
  };
  return { format: 1, backends, auto };
}

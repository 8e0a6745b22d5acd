import { BACKEND_NAMES, type Backend, type BackendName } from './backend.js';
import { AUTO_GPU_SAMPLES, openAlone } from './open.js';
import { reasonOf } from './reason.js';

export type BackendHealth =
  | { backend: BackendName; available: true; device: string; software: boolean }
  /** The reason says what to install. */
  | { backend: BackendName; available: false; reason: string };

export interface Diagnosis {
  format: 1;
  backends: BackendHealth[];
  /** What `auto` uses, and from how many samples in a call it moves to the GPU: null for never. */
  auto: { backend: BackendName; gpu_from_samples: number | null };
}

/** Opens each backend in turn, lends it to `use` if it passes the self-test, and closes it. */
export async function surveyBackends(
  use?: (backend: Backend, name: BackendName) => Promise<void>,
): Promise<BackendHealth[]> {
  const health: BackendHealth[] = [];
  for (const name of BACKEND_NAMES) {
    const backend = await openAlone(name).catch(reasonOf);
    if (typeof backend === 'string') {
      health.push({ backend: name, available: false, reason: backend });
      continue;
    }
    try {
      await use?.(backend, name);
    } finally {
      await backend.close();
    }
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
    gpu_from_samples: suitsAuto('gpu') ? AUTO_GPU_SAMPLES : null,
  };
  return { format: 1, backends, auto };
}

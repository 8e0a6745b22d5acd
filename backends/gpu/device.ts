import { requestAdapter } from '#webgpu';

export interface OpenedDevice {
  adapter: GPUAdapter;
  device: GPUDevice;
}

/** Throws a CapabilityError if there is no adapter. */
export async function openDevice(hardwareOnly = false): Promise<OpenedDevice> {
  const adapter = await requestAdapter(hardwareOnly);
  const { limits } = adapter;
  const device = await adapter.requestDevice({
    requiredLimits: {
      maxBufferSize: limits.maxBufferSize,
      maxStorageBufferBindingSize: limits.maxStorageBufferBindingSize,
      maxComputeWorkgroupSizeX: limits.maxComputeWorkgroupSizeX,
      maxComputeInvocationsPerWorkgroup: limits.maxComputeInvocationsPerWorkgroup,
    },
  });
  return { adapter, device };
}

export function describeAdapter({ info }: GPUAdapter): string {
  // A browser withholds the first two.
  const name =
    [info.device, info.description].filter(Boolean).join(', ') ||
    `${info.vendor} ${info.architecture}`.trim() ||
    'a GPU';
  return info.isFallbackAdapter ? `${name} (software adapter)` : name;
}

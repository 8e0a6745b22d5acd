import { CapabilityError } from '../backend.js';
import { findAdapter } from './adapter.js';
import { probeAdapter } from './probe.js';

export interface OpenedDevice {
  adapter: GPUAdapter;
  device: GPUDevice;
}

/** Throws a CapabilityError if there is no adapter. */
export async function openDevice(hardwareOnly = false): Promise<OpenedDevice> {
  const { software } = await probeAdapter();
  if (software && hardwareOnly) throw new CapabilityError('the only WebGPU adapter is software');
  const adapter = await findAdapter();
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

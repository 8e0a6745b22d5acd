import { CapabilityError } from '../backend.js';
import { findAdapter, type Found } from './adapter.js';
import { probeAdapter } from './probe.js';

export interface Opened extends Found {
  device: GPUDevice;
}

/** Throws a CapabilityError if there is no adapter. */
export async function openDevice(hardwareOnly = false): Promise<Opened> {
  const { software } = await probeAdapter();
  if (software && hardwareOnly) throw new CapabilityError('the only WebGPU adapter is software');
  const found = await findAdapter();
  const { limits } = found.adapter;
  const device = await found.adapter.requestDevice({
    requiredLimits: {
      maxBufferSize: limits.maxBufferSize,
      maxStorageBufferBindingSize: limits.maxStorageBufferBindingSize,
      maxComputeWorkgroupSizeX: limits.maxComputeWorkgroupSizeX,
      maxComputeInvocationsPerWorkgroup: limits.maxComputeInvocationsPerWorkgroup,
    },
  });
  return { ...found, device };
}

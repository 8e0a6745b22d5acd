import { CapabilityError } from '../backend.js';
import { reasonOf } from '../../io/reason.js';

// Never released: Dawn polls even after a device is destroyed, and aborts the process if this
// object has been collected by then. While idle, it does not keep the process alive.
let dawn: GPU | undefined;

/** Loads Dawn into this process. With no driver, Dawn writes its own warning to stderr. */
export async function findAdapter(): Promise<GPUAdapter> {
  const { create } = await import('webgpu').catch((error: unknown) => {
    throw new CapabilityError(
      `the "webgpu" package cannot load (${reasonOf(error)}); install it with "npm install webgpu", on Linux, macOS or Windows`,
    );
  });
  dawn ??= create([]);
  const adapter = await dawn.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) {
    throw new CapabilityError(
      "no WebGPU adapter was found; install your GPU's driver (on Linux, its Vulkan driver and libvulkan1), or set VK_ICD_FILENAMES to SwiftShader's vk_swiftshader_icd.json (Debian: chromium-common)",
    );
  }
  return adapter;
}

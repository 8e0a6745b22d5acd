import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, vi } from 'vitest';

// Files may share a process: each gets its own helpers and scratch folder, and leaves no spy or
// fake clock behind.
vi.resetModules();
afterEach(() => void vi.restoreAllMocks().useRealTimers());

fc.configureGlobal({ seed: 2009 });

// Without a GPU the shaders run on SwiftShader, where Debian's chromium-common provides it.
const swiftShader = '/usr/lib/chromium/vk_swiftshader_icd.json';
if (!process.env.VK_ICD_FILENAMES && existsSync(swiftShader)) {
  process.env.VK_ICD_FILENAMES = swiftShader;
}

// The values of GPUBufferUsage, GPUMapMode and GPUShaderStage, which Node does not have as globals.
export const USAGE = {
  mapRead: 0x1,
  mapWrite: 0x2,
  copySource: 0x4,
  copyTarget: 0x8,
  uniform: 0x40,
  storage: 0x80,
};
export const MAP = { read: 0x1, write: 0x2 };
export const COMPUTE_STAGE = 0x4;

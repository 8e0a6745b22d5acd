import binaryen from 'assemblyscript/binaryen';

/**
 * A compiler transform that inlines every helper. Node 20 inlines no WebAssembly and spills every
 * vector register at a call, and AssemblyScript's `@inline` is not valid TypeScript.
 */
export default class InlineHelpers {
  afterCompile(module) {
    binaryen.setAlwaysInlineMaxSize(10_000);
    module.runPasses(['inlining-optimizing']);
  }
}

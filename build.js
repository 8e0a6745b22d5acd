// Builds into a draft, which replaces dist/ only once it is complete. Run it with `npm run build`.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import process from 'node:process';

const WORK = '.build';
const DRAFT = `${WORK}/draft`;
const ASSEMBLY = 'backends/simd/assembly';
const ASC = `--runtime stub -O3 --disableWarning 112 --transform ./${ASSEMBLY}/inline.js`;
const SHARED_MEMORY =
  '--importMemory --sharedMemory --initialMemory 1 --maximumMemory 65536 --noExportMemory';
const PAGES = [
  '**/*.html',
  'icon.svg',
  'index.ts',
  'index.css',
  'pilot/pilot.ts',
  'pilot/pilot.css',
]
  .map((file) => `"viewer/page/${file}"`)
  .join(' ');
const GAME = ['index.html', 'icon.svg', 'style.css', 'main.ts', 'ticker.ts']
  .map((file) => `examples/hopper-web/${file}`)
  .join(' ');
const BUNDLE =
  '--entry-names=[name] --loader:.html=copy --loader:.svg=copy --bundle --format=esm --target=es2022 --minify --legal-comments=eof --log-level=warning';

const STEPS = {
  'the wire format': 'npm run --silent build:wire',
  'the shaders': 'node backends/gpu/embed-shaders.js',
  'the kernels': `asc ${ASSEMBLY}/index.ts --outFile ${DRAFT}/kernels.wasm --enable simd,threads ${SHARED_MEMORY} ${ASC}`,
  'the world': `asc ${ASSEMBLY}/world/index.ts --outFile ${DRAFT}/world.wasm --enable simd ${ASC}`,
  'the pages': `esbuild ${PAGES} --outdir=${DRAFT}/viewer/public ${BUNDLE}`,
  'the game': `esbuild ${GAME} --outdir=${DRAFT}/hopper-web --conditions=scrutineer-source ${BUNDLE}`,
  'the TypeScript': `tsc --noCheck --outDir ${DRAFT}`,
};

// In a clone, `npx scrutineer` links the clone into npm's cache, and so runs `prepare` with no output.
if (process.env.npm_command === 'exec' && existsSync('dist/cli/main.js')) process.exit();

rmSync(WORK, { recursive: true, force: true });
for (const [name, command] of Object.entries(STEPS)) {
  process.stderr.write(`Building ${name}\n`);
  try {
    execSync(command, { stdio: 'inherit' });
  } catch {
    // The command has printed its own error.
    process.exit(1);
  }
}
// npm marks the command as executable only when it first links it.
chmodSync(`${DRAFT}/cli/main.js`, 0o755);

// With a listener, a signal cannot end the process between the two renames.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
if (existsSync('dist')) renameSync('dist', `${WORK}/old`);
renameSync(DRAFT, 'dist');
rmSync(WORK, { recursive: true });

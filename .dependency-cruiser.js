import { builtinModules } from 'node:module';

// A folder may import only from the folders before it.
const layers = [
  'protocol',
  'referee',
  'peer',
  'io',
  'games',
  'shaders',
  'backends',
  'bench',
  'net',
  'embed',
  'logs',
  'sim',
  'lab',
  'report',
  'viewer',
  'cli',
  'test',
];

export default {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: 'error',
      from: { path: `^${layer}/` },
      to: { path: `^(${layers.slice(index + 1).join('|')})/` },
    })),
    {
      name: 'core-and-games-import-nothing-from-node',
      severity: 'error',
      from: { path: '^(protocol/|referee/|peer/|games/(?!plug-ins/)|io/input-error)' },
      to: { dependencyTypes: ['core'] },
    },
    {
      // A `#name` is followed to its file for a browser.
      name: 'the-peer-entry-imports-nothing-from-node',
      severity: 'error',
      from: { path: '^embed/index\\.ts$' },
      to: {
        path: `^(node:.*|${builtinModules.join('|')}|node_modules/(sodium-native|webgpu)/.*)$`,
        reachable: true,
      },
    },
    {
      name: 'pages-know-only-the-api',
      severity: 'error',
      from: { path: '^viewer/page/' },
      to: { pathNot: '^(viewer/page/|viewer/(api|standings|stays)\\.ts$|three/addons/)' },
    },
    {
      name: 'only-pages-import-pages',
      severity: 'error',
      from: { pathNot: '^(viewer/page|test)/' },
      to: { path: '^viewer/page/' },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: {
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      conditionNames: ['scrutineer-source', 'browser', 'import', 'default'],
    },
    doNotFollow: 'node_modules',
    exclude: '^(dist|node_modules|\\.gl|\\.build)/',
  },
};

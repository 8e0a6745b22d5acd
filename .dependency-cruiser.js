// A folder may import only from the folders before it.
const layers = [
  'physics',
  'kernels',
  'protocol',
  'referee',
  'peer',
  'shaders',
  'backends',
  'bench',
  'net',
  'trace',
  'check',
  'sim',
  'embed',
  'report',
  'viewer',
  'cli',
];
const core = '^(physics|kernels|protocol|referee|peer)/';

export default {
  forbidden: [
    ...layers.map((layer, index) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: 'error',
      from: { path: `^${layer}/` },
      to: { path: `^(${[...layers.slice(index + 1), 'test', 'soak'].join('|')})/` },
    })),
    {
      name: 'core-imports-nothing-from-node',
      severity: 'error',
      from: { path: core },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'pages-know-only-the-api',
      severity: 'error',
      from: { path: '^viewer/page/' },
      to: { pathNot: '^(viewer/page/|viewer/(api|standings)\\.ts$|three/addons/)' },
    },
    {
      name: 'only-pages-import-pages',
      severity: 'error',
      from: { pathNot: '^(viewer/page|test)/' },
      to: { path: '^viewer/page/' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: 'node_modules',
    exclude: '^(dist|node_modules|\\.build|\\.gl)/',
  },
};

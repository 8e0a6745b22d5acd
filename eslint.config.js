import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['dist', '**/generated', '.*/']),
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['**/*.ts'],
    // Tests need no types, though the programs in test/soak and test/tools have them. AssemblyScript has its own.
    ignores: ['test/!(soak|tools)/**', '**/*.test.ts', '*.config.ts', 'backends/simd/assembly/**'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['examples/**/*.{js,mjs}'],
    // The tests check their types, which finds an undefined name and knows Node's globals.
    rules: { 'no-undef': 'off' },
  },
  {
    // A page has none of these. `npm run layers` sees only imports.
    files: ['embed/**/*.ts', 'net/crypto.ts', '**/*-browser.ts'],
    ignores: ['embed/stores/file.ts', '**/*-node.ts'],
    rules: { 'no-restricted-globals': ['error', 'Buffer', 'process', 'setImmediate'] },
  },
  {
    // A seed reproduces a run only if the core draws on no clock and no hidden randomness.
    files: ['{protocol,referee,peer,games/race,games/hopper}/**/*.ts'],
    rules: {
      'no-restricted-globals': ['error', 'Date', 'performance', 'process', 'Buffer', 'setTimeout'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
);

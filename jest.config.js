// Specs import their own package from source and every other package from its build.
export default {
  testMatch: ['<rootDir>/{apps,packages,tests}/**/*.spec.ts'],
  modulePathIgnorePatterns: ['/dist/', '/templates/'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2022',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
      },
    ],
  },
  testTimeout: 120_000,
  maxWorkers: 2,
};

export default {
  extensionsToTreatAsEsm: ['.ts'],
  // The kit's first run may load TypeScript, to read each @default.
  testTimeout: 30_000,
  moduleNameMapper: {
    '^@tokenward/sdk$': '<rootDir>/.sdk/index.js',
    '^@tokenward/sdk/testing$': '<rootDir>/.sdk/testing.js',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
};

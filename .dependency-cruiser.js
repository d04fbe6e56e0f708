// The Controller's layers, and what a file may touch by its name. docs/architecture.md gives the reasons.
const SRC = '^apps/controller/src';
/** Lowest first. */
const LAYERS = [
  'platform',
  'audit',
  'identity',
  'assistants',
  'connections',
  'rules',
  'notices',
  'operations',
  'lifecycle',
  'oauth',
  'mcp',
];

const rule = (name, from, to) => ({ name, severity: 'error', from, to });
const DATABASE = '^packages/database/';
const AT_RUN_TIME = { dependencyTypesNot: ['type-only'] };

export default {
  forbidden: [
    rule('no-cycle', {}, { circular: true }),
    rule('every-import-resolves', {}, { couldNotResolve: true }),
    rule('every-folder-is-a-layer', {}, { path: `${SRC}/(?!(${LAYERS.join('|')})/)[^/]+/` }),
    ...LAYERS.map((layer, index) =>
      rule(
        `${layer}-imports-only-downwards`,
        { path: `${SRC}/${layer}/` },
        { path: `${SRC}/`, pathNot: `${SRC}/(${LAYERS.slice(0, index + 1).join('|')})/` },
      ),
    ),
    rule(
      'controller-has-no-database',
      { path: `${SRC}/.*\\.controller\\.ts$` },
      { path: [DATABASE, '\\.repository\\.ts$'] },
    ),
    rule(
      'repository-has-no-service',
      { path: `${SRC}/.*\\.repository\\.ts$` },
      { path: '\\.(service|controller)\\.ts$' },
    ),
    rule(
      'plain-file-has-no-service',
      { path: `${SRC}/[^/]+/([^/.]+|.*\\.schema)\\.ts$` },
      {
        path: [DATABASE, '^packages/queue/', '\\.(service|repository|controller|module)\\.ts$'],
        ...AT_RUN_TIME,
      },
    ),
  ],
  options: {
    exclude: '\\.spec\\.ts$',
    doNotFollow: 'node_modules|/dist/|/generated/',
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};

import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const APPS = ['controller', 'team', 'oauth-broker', 'cli'];
const SPECS = ['**/*.spec.ts'];

/** Keeps `files` from importing the named packages, or any package by a path. */
const forbid = (files, names) => ({
  files,
  ignores: SPECS,
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          { group: names.map((name) => `@tokenward/${name}`), message: 'See docs/architecture.md.' },
          { regex: '^\\..*/(apps|packages|src|dist)/', message: 'Import another package by its name.' },
        ],
      },
    ],
  },
});

export default defineConfig(
  globalIgnores(['**/dist/', '**/generated/', 'assistants/*/lib/shared/', '.venv/', '.tokenward/']),
  js.configs.recommended,
  ts.configs.strict,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      // It does not see uses in parameter decorators.
      'no-useless-assignment': 'off',
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['{apps,packages}/*/src/**/*.ts'],
    ignores: SPECS,
    languageOptions: { parserOptions: { project: ['tsconfig.eslint.json', 'apps/console/tsconfig.json'] } },
    rules: {
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: [...SPECS, 'tests/**'], rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  {
    files: ['apps/*/src/**'],
    ignores: ['**/operations/*.repository.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        ...[
          'MemberExpression[property.name=/^operation([A-Z]|$)/]:matches([object.name=/^(db|tx)$/], [object.property.name=db])',
          'TemplateElement[value.raw=/(FROM|INTO|UPDATE|JOIN) operation/]',
        ].map((selector) => ({
          selector,
          message: 'Only the repositories in `operations/` use these tables.',
        })),
      ],
    },
  },
  forbid(['packages/*/src/**'], APPS),
  forbid(['apps/controller/src/**'], [...APPS, 'compiler', 'sandbox', 'runner', 'stand-in']),
  forbid(['apps/team/src/**'], [...APPS, 'database', 'embedded-database', 'stand-in']),
  forbid(['apps/oauth-broker/src/**'], [...APPS, 'compiler', 'sandbox', 'runner', 'archive', 'stand-in']),
);

import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import { importOpenApi } from '@tokenward/importer';
import { admitData } from '@tokenward/schemas';
import { declarationsOf } from '../../apps/cli/src/client/declarations.js';
import { inRepo } from '../support/processes.js';
import { useFolders } from '../support/terminal.js';
import { compile } from './compile.js';

const folder = useFolders();
const catalog = loadCatalog();
const EXAMPLES = '@readme/oas-examples/3.0/json';

it('writes types that compile for Actions imported from real OpenAPI descriptions', () => {
  const descriptions = [
    '@figma/rest-api-spec/openapi/openapi.yaml',
    '@netlify/open-api/dist/swagger.json',
    ...readdirSync(inRepo(`node_modules/${EXAMPLES}`))
      .filter((name) => /^(schema-|polymorphism|discriminators|complex).*\.json$/.test(name))
      .map((name) => `${EXAMPLES}/${name}`),
  ];
  const actions = descriptions.flatMap((path, n) => {
    const bytes = readFileSync(inRepo(`node_modules/${path}`));
    const admitted = admitData(
      importOpenApi(bytes, { catalog, server: 'https://api.example.com' }).files,
      catalog,
    );
    if (!admitted.ok) throw new Error(`${path} was not admitted.`);
    return admitted.value.contract.actions.map((action) => ({
      ...action,
      assistant: `api-${n}`,
      description: '',
    }));
  });
  expect(actions.length).toBeGreaterThan(200);
  expect(compile(folder({ 'actions.ts': declarationsOf(actions) }), { types: [] })).toBe('');
});

import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inRepo } from '../support/processes.js';

/** Compiles a folder as strictly as a user might, and gives the compiler's errors. */
export function compile(folder: string, options: object = {}): string {
  const compilerOptions = {
    ...{ strict: true, exactOptionalPropertyTypes: true, module: 'nodenext', target: 'es2023', noEmit: true },
    ...{ lib: ['es2023'], types: ['node'], typeRoots: [inRepo('node_modules/@types')], ...options },
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { status, stdout, stderr } = spawnSync(inRepo('node_modules/.bin/tsc'), ['-p', folder], {
    encoding: 'utf8',
  });
  return status === 0 ? '' : `Exit ${status}: ${stdout}${stderr}`;
}

export const object = (properties: object, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});

export const action = (
  name: string,
  input_schema: object,
  output_schema = input_schema,
  description = '',
) => {
  const [assistant = '', id = ''] = name.split('/');
  return { assistant, id, description, input_schema, output_schema };
};

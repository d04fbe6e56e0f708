import { describe, expect, test } from '@jest/globals';
import { withLibraries } from '@tokenward/archive';
import { installWheels, unneededBy } from '../../apps/cli/src/pack/pip.js';
import { cache, check, MANIFEST, operate, TIME_LIMIT_MS, valueOf } from './libraries.js';
import { GROUPS, REFUSED } from './python-libraries.js';

async function pack(dependencies: string[], imports: string, body: string) {
  const lines = body.split('\n').filter((line) => line.trim());
  const margin = Math.min(...lines.map((line) => line.search(/\S/)));
  const source = `${imports}
from shimpz import action
HOST = "api.example.com"
API = f"https://{HOST}"
@action(description="Try it.")
async def run() -> dict:
${lines.map((line) => `    ${line.slice(margin)}`).join('\n')}`;
  const files = new Map([
    ['shimpz.toml', Buffer.from(MANIFEST)],
    ['pyproject.toml', Buffer.from(`[project]\ndependencies = ${JSON.stringify(dependencies)}`)],
    ['actions/try_it.py', Buffer.from(source)],
  ]);
  const dir = String(valueOf(await installWheels(files, cache, cache)));
  return valueOf(withLibraries(files, [{ dir, place: '', isLeftOut: unneededBy(files) }]));
}

describe.each(GROUPS)('$title', ({ dependencies, cases }) => {
  test.each(cases)(
    '$name works',
    async ({ imports, body, reply = {}, result, seen = [] }) => {
      expect(await operate(await pack(dependencies, imports, body), reply)).toEqual({
        outcome: { type: 'result', result },
        seen,
        log: '',
      });
    },
    TIME_LIMIT_MS,
  );
});

test(
  'refuses the libraries that need a socket, each by its name and on its line',
  async () => {
    const imports = REFUSED.map(({ module }) => `import ${module}`).join('\n');
    const dependencies = REFUSED.map(({ dependency }) => dependency);
    expect(await check(await pack(dependencies, imports, 'return {}'))).toEqual({
      ok: false,
      diagnostics: dependencies.map((dependency, index) =>
        expect.objectContaining({
          line: index + 1,
          message: expect.stringContaining(`\`${dependency.split('==')[0]}\` needs a socket`),
        }),
      ),
    });
  },
  TIME_LIMIT_MS,
);

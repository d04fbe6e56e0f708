import { expect, test } from '@jest/globals';
import { withLibraries } from '@tokenward/archive';
import { installPackages } from '../../apps/cli/src/pack/npm.js';
import { cache, check, MANIFEST, operate, TIME_LIMIT_MS, valueOf } from './libraries.js';
import { CASES, REFUSED } from './typescript-libraries.js';

const split = (release: string) => release.split(/(?<=.)@/) as [name: string, version: string];

async function pack(needs: string[], imports: string, body: string) {
  const source = `${imports}
    import { action } from '@tokenward/sdk';
    const API = 'https://api.example.com';
    async function tryIt(): Promise<unknown> { ${body} }
    export const run = action({ description: 'Try it.' }, async () => ({ value: await tryIt() }));`;
  const files = new Map([
    ['shimpz.toml', Buffer.from(MANIFEST)],
    ['package.json', Buffer.from(JSON.stringify({ dependencies: Object.fromEntries(needs.map(split)) }))],
    ['actions/try-it.ts', Buffer.from(source)],
  ]);
  return valueOf(withLibraries(files, valueOf(await installPackages(files, cache, cache))));
}

test.each(CASES)(
  '$needs.0 works',
  async ({ needs, imports, body, reply = {}, result, seen = [] }) => {
    expect(await operate(await pack(needs, imports, body), reply)).toEqual({
      outcome: { type: 'result', result: { value: result } },
      seen,
      log: '',
    });
  },
  TIME_LIMIT_MS,
);

test(
  'refuses the libraries that cannot work, each by its name, with the reason and on its line',
  async () => {
    const names = Object.keys(REFUSED).map((release) => split(release)[0]);
    const imports = names.map((name) => `import * as ${name} from '${name}';`).join('\n');
    expect(await check(await pack(Object.keys(REFUSED), imports, `return [${names}];`))).toEqual({
      ok: false,
      diagnostics: Object.values(REFUSED).map((reason, index) =>
        expect.objectContaining({
          line: index + 1,
          message: expect.stringMatching(`^\`${names[index]}\`.* needs ${reason}`),
        }),
      ),
    });
  },
  TIME_LIMIT_MS,
);

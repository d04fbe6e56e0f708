import * as sdk from '@tokenward/sdk';
import { type Format, toFailure } from '@tokenward/sdk/runtime';
import { EVERY_ACTION, type ImportFailure } from '../messages.js';
import { nodeModule } from './node/index.js';
import { at, stackOf } from './places.js';

type Actions = Record<string, () => Promise<{ run: sdk.Action }>>;

/** What a bundle's code finds under the name `__tokenward`. It sets `actions`. */
interface Linker {
  at: typeof at;
  require(specifier: string): unknown;
  actions: Actions;
}

export type Bundle = (linker: Linker) => void;

/** What the bundle leaves out. */
function outside(specifier: string, format: Format): unknown {
  if (specifier === '@tokenward/sdk') return sdk;
  if (specifier.startsWith('node:') && format === 2) return nodeModule(specifier.slice('node:'.length));
  const rule =
    format === 1
      ? "an Action imports only @tokenward/sdk and its project's .ts files"
      : 'it is neither a file of the project nor among the dependencies in package.json';
  throw Object.assign(new Error(`cannot import '${specifier}': ${rule}`), { code: 'MODULE_NOT_FOUND' });
}

export async function load(bundle: Bundle, id: string, format: Format): Promise<sdk.Action> {
  const linker: Linker = { at, require: (specifier) => outside(specifier, format), actions: {} };
  bundle(linker);
  const { actions } = linker;
  if (id === EVERY_ACTION) return sdk.action({ description: '' }, () => importAll(actions));
  return (await (actions[id] as Actions[string])()).run;
}

async function importAll(actions: Actions): Promise<{ failures: ImportFailure[] }> {
  const failures: ImportFailure[] = [];
  for (const [action, importIt] of Object.entries(actions))
    await importIt().catch((error: unknown) => {
      const { error_type, message } = toFailure(error, new Set());
      failures.push({ action, message: `${error_type}: ${message}`.slice(0, 300), stack: stackOf(error) });
    });
  return { failures: failures.slice(0, 32) };
}

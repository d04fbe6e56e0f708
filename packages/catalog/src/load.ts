import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseJsonFile, parsePrivateHosts } from '@tokenward/schemas';
import type { Catalog, Provider } from './provider.js';
import { parseProvider } from './schema.js';

const BUILT_IN = fileURLToPath(new URL('../providers', import.meta.url));
/** Hidden files, and the lock and recovery files of editors. */
const STRAY = /^[.#~]/;
const PROVIDER_ID = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;
/** Any other built-in provider gives way to an operator's file, which may be older than it and have connections. */
const RESERVED = ['cloudflare', 'github', 'gitlab', 'google', 'microsoft', 'slack'];

/** Read once, though each of three apps in one process asks. */
let builtIn: Catalog | undefined;

/**
 * The built-in providers, and those in the operator's folder. It takes the values of `TOKENWARD_PROVIDERS_DIR` and
 * `TOKENWARD_PRIVATE_HOSTS`. A fault throws one line that names the file and the field.
 */
export function loadCatalog(operatorFolder?: string, privateHosts?: string): Catalog {
  builtIn ??= addFolder(new Map(), BUILT_IN);
  const catalog = Object.assign(new Map(builtIn), { privateHosts: parsePrivateHosts(privateHosts) });
  return operatorFolder ? addFolder(catalog, operatorFolder) : catalog;
}

function addFolder(catalog: Map<string, Provider>, folder: string): Catalog {
  for (const path of filesIn(folder)) {
    const provider = loadProvider(path, catalog);
    catalog.set(provider.id, provider);
  }
  return catalog;
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((file) => file.endsWith('.json') && !STRAY.test(file))
      .sort()
      .map((file) => join(folder, file));
  } catch (cause) {
    throw new Error(`TOKENWARD_PROVIDERS_DIR must be a folder that can be read (${String(cause)}).`, {
      cause,
    });
  }
}

function loadProvider(path: string, loaded: Catalog): Provider {
  const fault = (problem: string) =>
    new Error(`The provider file ${path} is not valid: ${problem.replace(/\s+/g, ' ')}.`);
  const id = basename(path, '.json');
  if (loaded.has(id) && RESERVED.includes(id))
    throw fault(`${id} is a built-in provider, so the file needs another name`);
  if (!PROVIDER_ID.test(id)) throw fault('its name must be lowercase words joined by dashes');

  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw fault(String(error));
  }
  const file = parseJsonFile(bytes);
  if ('problem' in file) throw fault(file.line ? `on line ${file.line}, ${file.problem}` : file.problem);
  const provider = parseProvider(id, file.value, loaded.privateHosts);
  if (!provider.ok) throw fault(provider.problem);
  return provider.value;
}

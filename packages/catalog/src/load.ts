import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Catalog, Provider } from './provider.js';
import { parseProvider } from './schema.js';

const PROVIDERS = fileURLToPath(new URL('../providers', import.meta.url));
const PROVIDER_ID = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;

/** Reads and checks every provider's file. A fault throws, naming the file and the field. */
export function loadCatalog(folder = PROVIDERS): Catalog {
  const files = readdirSync(folder).filter((file) => file.endsWith('.json') && !file.startsWith('.'));
  return new Map(
    files
      .sort()
      .map((file) => loadProvider(folder, file))
      .map((provider) => [provider.id, provider]),
  );
}

function loadProvider(folder: string, file: string): Provider {
  const fault = (problem: string) => new Error(`The catalog's ${file} is not valid: ${problem}.`);
  const id = basename(file, '.json');
  if (!PROVIDER_ID.test(id)) throw fault('its name must be lowercase words joined by dashes');

  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(readFileSync(join(folder, file))));
  } catch (error) {
    throw fault(String(error));
  }
  const provider = parseProvider(id, data);
  if (!provider.ok) throw fault(provider.problem);
  return provider.value;
}

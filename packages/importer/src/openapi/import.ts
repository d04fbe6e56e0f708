import { type Catalog, parseProvider, type Provider } from '@tokenward/catalog';
import { CONTRACT_LIMITS, type ProjectFiles } from '@tokenward/contracts';
import { assistantIdProblem, hostOfUrl, LONGEST_ASSISTANT_ID, quote, suggest } from '@tokenward/schemas';
import { ImportError } from '../error.js';
import { idOf } from '../ids.js';
import { tableOf } from '../loose.js';
import { plainText, publicText } from '../text.js';
import { type Api, assemble, type Call } from './assemble.js';
import { Description, Unusable } from './description.js';
import { type Draft, draftOf, sampleUrl } from './draft.js';
import { LeftOut, type Omission } from './left-out.js';
import { credentialNotes, referenceNotes } from './notes.js';
import { countTags, listOperations, type Operation, select, type Selection } from './operations.js';
import { judge } from './policy.js';
import { type ProviderFile, providerFileOf } from './provider-file.js';
import { readDocument } from './read.js';
import { givenScheme, Security } from './security.js';
import { givenServer, serverOf } from './servers.js';

const MOST_HOSTS = 32;
const MOST_NOTES = 20;

export interface OpenApiOptions extends Selection {
  catalog: Catalog;
  /** The Assistant's id. By default it is made from the description's title. */
  id?: string;
  /** An https URL that replaces every server of the description. */
  server?: string;
  /** The catalog's provider whose Integration the Actions use. */
  provider?: string;
  /** `bearer`, `basic`, `header:NAME` or `query:NAME`: a credential for every call, in place of the description's schemes. */
  auth?: string;
}

export interface OpenApiImport {
  id: string;
  name: string;
  /** They have passed admission. */
  files: ProjectFiles;
  /** How many operations were chosen: each is in `actions` or in `leftOut`. */
  total: number;
  actions: { id: string; method: string; path: string; effect: 'read_only' | 'mutating'; tags: string[] }[];
  leftOut: Omission[];
  /** Those of the whole description, whatever was chosen. */
  tags: { name: string; operations: number }[];
  notes: string[];
  /** For an operator to review and add, if the description has an authorization code flow and no provider was named. */
  providerFile?: ProviderFile;
}

/** Makes an Assistant with no code from an OpenAPI description. It reads no file and calls no host. */
export function importOpenApi(bytes: Uint8Array, options: OpenApiOptions): OpenApiImport {
  const problem = options.id === undefined ? undefined : assistantIdProblem(options.id);
  if (problem) throw new ImportError(`The id ${problem}.`);
  const given = options.server === undefined ? undefined : givenServer(options.server);
  if (options.auth !== undefined && options.provider !== undefined)
    throw new ImportError('Give `auth` or `provider`, not both: a provider says how its token is sent.');
  const scheme = options.auth === undefined ? undefined : givenScheme(options.auth);
  const description = new Description(readDocument(bytes));
  const api = apiOf(description, options.id);
  const all = listOperations(description);
  const chosen = select(all, options);
  const security = new Security(description, all, scheme);

  // The server that installs it decides whether the company's own host is allowed.
  const privateHosts = [...(options.catalog.privateHosts ?? [])];
  if (given && !hostOfUrl(`https://${given.host}`, privateHosts)) {
    privateHosts.push(given.host);
    description.notes.add(
      `${given.host} is no public host: \`check\` and the server need it in TOKENWARD_PRIVATE_HOSTS.`,
    );
  }
  const catalog = Object.assign(new Map(options.catalog), { privateHosts });
  const draft = (operation: Operation, hasIntegration: boolean): Draft => {
    if (operation.fault) throw new Unusable(operation.fault);
    const server = serverOf(operation, description, given, privateHosts);
    return draftOf(operation, server, { description, security, hasIntegration });
  };
  // It covers the whole description, so that it is added once, whatever is imported with it later.
  const describedProvider = (): ProviderFile | string | undefined =>
    providerFileOf(api, () => new LeftOut().map(all, (each) => draft(each, false)), security, catalog);

  const provider = providerOf(options.provider, catalog, describedProvider);
  if (provider && !catalog.has(provider.id)) {
    catalog.set(provider.id, provider);
    description.notes.add(
      `The provider ${provider.id} is taken to be the file that this description gives. The server must have it, and \`check\` needs its folder in TOKENWARD_PROVIDERS_DIR.`,
    );
  }

  const leftOut = new LeftOut();
  const hosts = new Set<string>();
  let count = 0;
  const calls = leftOut.map(chosen, (operation): Call => {
    if (count === CONTRACT_LIMITS[2].actions)
      throw new Unusable(
        `an Assistant holds at most ${count.toLocaleString('en')} Actions; choose some with --tag`,
      );
    const made = draft(operation, provider !== undefined);
    const verdict = judge(made.request.method, sampleUrl(made, description), catalog, provider);
    if (hosts.size === MOST_HOSTS && !hosts.has(made.host))
      throw new Unusable(`an Assistant calls at most ${MOST_HOSTS} hosts`);
    hosts.add(made.host);
    count++;
    return { ...made, ...verdict };
  });
  const { files, kept } = assemble(calls, { api, description, catalog, provider, leftOut });

  const notes = [
    ...(provider ? [] : credentialNotes(kept, security, catalog)),
    ...referenceNotes(description),
    ...description.notes,
  ];
  const providerFile = provider ? undefined : describedProvider();
  if (typeof providerFile === 'string') notes.push(providerFile);
  return {
    id: api.id,
    name: api.name,
    files,
    total: chosen.length,
    actions: kept.map(({ operation: { id, method, path, tags }, effect }) => ({
      id,
      method,
      path: plainText(path, 200),
      effect,
      tags,
    })),
    leftOut: leftOut.inOrderOf(chosen),
    tags: countTags(all),
    notes: notes.slice(0, MOST_NOTES),
    ...(typeof providerFile === 'object' && { providerFile }),
  };
}

function apiOf({ root }: Description, id?: string): Api {
  const { title, summary, description, version } = tableOf(root.info);
  const name = publicText(title, 80) || id || 'API';
  return {
    id:
      id ??
      idOf(
        publicText(name.toLowerCase().replace(/^the |['’]s\b/g, ''), LONGEST_ASSISTANT_ID),
        LONGEST_ASSISTANT_ID,
      ),
    version:
      typeof version === 'string' && /^(0|[1-9]\d{0,8})(\.(0|[1-9]\d{0,8})){2}$/.test(version)
        ? version
        : '1.0.0',
    name,
    summary: publicText(summary, 80) || publicText(`Calls ${name}.`, 80),
    description: publicText(description, 400) || undefined,
  };
}

/** An operator adds the file that an import gave to a server, whose stored providers this catalog may not have. */
function providerOf(
  id: string | undefined,
  catalog: Catalog,
  described: () => ProviderFile | string | undefined,
): Provider | undefined {
  if (id === undefined || catalog.has(id)) return catalog.get(id ?? '');
  const own = described();
  const parsed =
    typeof own === 'object' && own.id === id ? parseProvider(id, own.file, catalog.privateHosts) : undefined;
  if (parsed?.ok) return parsed.value;
  const mend = suggest(
    id,
    [...catalog.keys()],
    'for one of your own, set TOKENWARD_PROVIDERS_DIR to its folder.',
  );
  throw new ImportError(`The catalog has no provider ${quote(id)}; ${mend}`);
}

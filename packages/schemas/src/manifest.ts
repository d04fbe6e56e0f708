import {
  type Authorization,
  type Checked,
  type Diagnostic,
  type Format,
  type Manifest,
  MANIFEST_FILE,
  MCP_PROVIDER,
  normalized,
  type ProjectFiles,
  type StoredInput,
} from '@tokenward/contracts';
import Type from 'typebox';
import { formatted, hostOfUrl, LONGEST_ASSISTANT_ID } from './formats.js';
import { closed } from './parser.js';
import { checkServer } from './remote-tool.js';
import {
  type Code,
  inReadingOrder,
  needsFormat2,
  type Path,
  type Place,
  type Report,
  reporter,
  suggest,
} from './report.js';
import { checkShape, isTable } from './shape.js';
import { checkHost, checkStoredInputs } from './stored-inputs.js';
import { quote } from './text.js';
import { readToml } from './toml.js';

export type CatalogView = ReadonlyMap<
  string,
  {
    api_hosts: readonly string[];
    scopes: Readonly<
      Record<string, { routes?: readonly { access: string; authorization?: Authorization }[] }>
    >;
  }
> & { privateHosts?: readonly string[] };

/** As much of a manifest as could be read, so that its faults do not hide the contract's. */
export interface ManifestReading {
  /** Set only when there is no fault. */
  manifest?: Manifest;
  format: Format;
  hosts?: string[];
  integrations?: string[];
  /** The URL of `[integrations.mcp]`. */
  server?: string;
  /** Every declared id, with its table where that is well formed. */
  storedInputs?: Map<string, StoredInput | undefined>;
  locate(path: Path): Place;
}

const MAX_MANIFEST_BYTES = 512 * 1024;
const MAX_INTEGRATIONS = 16;

const LINK_HOSTS = {
  github: 'github.com',
  x: 'x.com',
  youtube: 'youtube.com',
  linkedin: 'linkedin.com',
  instagram: 'instagram.com',
};

const Link = Type.Optional(formatted('url', 256));
const Links = Type.Object(
  { site: Link, github: Link, x: Link, youtube: Link, linkedin: Link, instagram: Link },
  { additionalProperties: false, minProperties: 1 },
);
const naming = (format: Format) => ({
  spec: Type.Enum([1, 2]),
  id: formatted('assistant_id', LONGEST_ASSISTANT_ID),
  version: formatted('version', 64),
  name: formatted(`public_text_${format}`, 80),
  summary: formatted(`copy_${format}`, 80),
  links: Type.Optional(Links),
});
const about = (format: Format) =>
  Type.Object({
    description: formatted(`copy_${format}`, 400),
    creators: Type.Array(formatted('creator'), { minItems: 1, maxItems: 16, uniqueItems: true }),
    github: formatted('repository'),
    genesis: formatted('prose', 65_536),
  });
const IDENTITY = {
  1: closed({ ...naming(1), ...about(1).properties }),
  2: closed({ ...naming(2), ...Type.Partial(about(2)).properties }),
};
const PublicHost = formatted('host');
const Read = closed({ method: Type.Enum(['POST']), host: Type.String(), path: formatted('route', 512) });
const Network = closed({
  allowed_hosts: Type.Array(Type.String(), { maxItems: 32, uniqueItems: true }),
  reads: Type.Optional(Type.Array(Read, { maxItems: 256, uniqueItems: true })),
});
const Integration = closed({
  scopes: Type.Array(Type.String(), { minItems: 1, maxItems: 32, uniqueItems: true }),
});
const Sections = closed({
  shimpz: Type.Unknown(),
  network: Type.Unknown(),
  integrations: Type.Optional(Type.Object({}, { maxProperties: MAX_INTEGRATIONS })),
  stored_inputs: Type.Optional(Type.Object({})),
});

export function readManifest(files: ProjectFiles, catalog: CatalogView): Checked<Manifest> {
  const diagnostics: Diagnostic[] = [];
  const { manifest } = inspectManifest(files, catalog, diagnostics);
  return manifest ? { ok: true, value: manifest } : { ok: false, diagnostics: inReadingOrder(diagnostics) };
}

export function inspectManifest(
  files: ProjectFiles,
  catalog: CatalogView,
  diagnostics: Diagnostic[],
): ManifestReading {
  const unread = (code: Code, message: string, line = 1): ManifestReading => {
    const locate = (): Place => ({ file: MANIFEST_FILE, line });
    reporter(diagnostics, locate)([], code, message);
    return { locate, format: 2 };
  };
  const bytes = files.get(MANIFEST_FILE);
  if (!bytes)
    return unread('manifest_missing', `there is no ${MANIFEST_FILE}; add one at the project's root`);
  if (bytes.length > MAX_MANIFEST_BYTES)
    return unread('file_too_large', `shorten the manifest to ${MAX_MANIFEST_BYTES / 1024} KiB`);
  const toml = readToml(bytes);
  if (!toml.ok) return unread('toml_syntax', `cannot read this TOML: ${toml.problem}`, toml.line);

  const faultsBefore = diagnostics.length;
  const locate = (path: Path): Place => ({ file: MANIFEST_FILE, line: toml.lineOf(path) });
  const report = reporter(diagnostics, locate);
  const { shimpz, network, integrations = {}, stored_inputs = {} } = toml.table;
  const format = isTable(shimpz) && shimpz.spec === 1 ? 1 : 2;
  const reading: ManifestReading = { locate, format };
  if (format === 2)
    [shimpz, ...(isTable(stored_inputs) ? Object.values(stored_inputs) : [])].forEach(compose);

  checkShape(Sections, toml.table, [], report);
  if (shimpz !== undefined) checkShape(IDENTITY[format], shimpz, ['shimpz'], report);
  if (isTable(shimpz) && isTable(shimpz.links)) checkLinkHosts(shimpz.links, report);
  if (network !== undefined && checkShape(Network, network, ['network'], report)) {
    const own = (format === 2 && catalog.privateHosts) || [];
    const sound = network.allowed_hosts.map(
      (host, index) =>
        own.includes(host) ||
        checkShape(PublicHost, host, ['network', 'allowed_hosts', String(index)], report),
    );
    if (sound.every(Boolean)) reading.hosts = network.allowed_hosts;
    if (network.reads && format === 1)
      report(['network', 'reads'], 'unknown_key', needsFormat2('`network.reads`'));
    for (const [index, { host }] of (network.reads ?? []).entries())
      checkHost(host, network.allowed_hosts, ['network', 'reads', String(index), 'host'], report);
  }
  if (isTable(integrations)) {
    reading.integrations = Object.keys(integrations);
    for (const [provider, table] of Object.entries(integrations)) {
      if (provider === MCP_PROVIDER) reading.server = checkServer(table, reading, report);
      else checkIntegration(provider, table, reading.hosts, catalog, report);
    }
    if (reading.server) integrations[MCP_PROVIDER] = { scopes: [reading.server] };
  }
  if (isTable(stored_inputs))
    reading.storedInputs = checkStoredInputs(stored_inputs, reading.hosts, format, report);

  if (diagnostics.length > faultsBefore || !isTable(shimpz)) return reading;
  const identity: unknown = { description: shimpz.summary, creators: [], github: '', genesis: '', ...shimpz };
  return { ...reading, manifest: { shimpz: identity, network, integrations, stored_inputs } as Manifest };
}

/** The manifest's `spec`, unchecked. */
export function specOf(files: ProjectFiles): unknown {
  const bytes = files.get(MANIFEST_FILE);
  const toml = bytes && bytes.length <= MAX_MANIFEST_BYTES ? readToml(bytes) : undefined;
  return toml?.ok && isTable(toml.table.shimpz) ? toml.table.shimpz.spec : undefined;
}

/** Joins accents to their letters in the texts that people read, so that they count and compare as they look. */
function compose(table: unknown): void {
  if (!isTable(table)) return;
  for (const key of ['name', 'summary', 'description', 'genesis', 'label']) {
    const text = table[key];
    if (typeof text === 'string') table[key] = normalized(text);
  }
}

function checkLinkHosts(links: Record<string, unknown>, report: Report): void {
  for (const [service, home] of Object.entries(LINK_HOSTS)) {
    const url = links[service];
    const host = typeof url === 'string' ? hostOfUrl(url) : undefined;
    if (host !== undefined && host !== home && host !== `www.${home}`) {
      report(
        ['shimpz', 'links', service],
        'invalid_url',
        `the \`${service}\` link must be on ${home}, not ${quote(host)}`,
      );
    }
  }
}

function checkIntegration(
  provider: string,
  table: unknown,
  hosts: string[] | undefined,
  catalog: CatalogView,
  report: Report,
): void {
  const at = ['integrations', provider];
  const isSound = checkShape(Integration, table, at, report);
  const entry = catalog.get(provider);
  if (!entry)
    return report(
      at,
      'unknown_provider',
      `unknown provider ${quote(provider)}; ${suggest(provider, [...catalog.keys()])}`,
    );

  if (hosts && !entry.api_hosts.some((host) => hosts.includes(host))) {
    const wanted = entry.api_hosts.map(quote).join(' or ');
    report(
      at,
      'host_not_allowed',
      `no API host of ${quote(provider)} is allowed; add ${wanted} to \`network.allowed_hosts\``,
    );
  }
  if (!isSound) return;
  const known = Object.keys(entry.scopes);
  for (const [index, scope] of table.scopes.entries()) {
    if (!known.includes(scope)) {
      report(
        [...at, 'scopes', String(index)],
        'unknown_scope',
        `unknown scope ${quote(scope)}; ${suggest(scope, known)}`,
      );
    }
  }
}

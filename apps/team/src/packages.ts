import { Inject, Injectable } from '@nestjs/common';
import { digestProject, unpackProject } from '@tokenward/archive';
import type { Catalog } from '@tokenward/catalog';
import { compile } from '@tokenward/compiler';
import type {
  Checked,
  Contract,
  DeriveGrant,
  DeriveReport,
  Grant,
  Manifest,
  ProjectFiles,
  SourceLanguage,
} from '@tokenward/contracts';
import { type Program, RuntimeUnavailableError, Sandbox } from '@tokenward/sandbox';
import { readLayout, readManifest } from '@tokenward/schemas';
import { retry } from '@tokenward/service';
import { LRUCache } from 'lru-cache';
import { InternalApis } from './internal-apis.js';

/** The provider catalog in Nest's container. */
export const CATALOG = Symbol('catalog');

/** A loaded package lies in memory or in the temporary folder, with its bytecode. */
const MOST_LOADED = { packages: 256, bytes: 128 * 2 ** 20 };
const BLOCK_BYTES = 4096;

export interface LoadedPackage {
  manifest: Manifest;
  contract: Contract;
  language: SourceLanguage;
  program: Program;
  bytes: number;
}

/** Fetches Assistants from the Controller by digest, to derive their contract or to run them. */
@Injectable()
export class Packages {
  readonly #loaded = new LRUCache<string, LoadedPackage, { grant: Grant; token: string }>({
    max: MOST_LOADED.packages,
    maxSize: MOST_LOADED.bytes,
    sizeCalculation: ({ bytes }) => bytes,
    fetchMethod: (_key, _stale, { context }) => this.#load(context.grant, context.token),
    dispose: ({ program }) => void program.dispose(),
  });

  /** By digest, so that an Assistant that several workspaces install is compiled once. */
  readonly #derived = new LRUCache<string, Checked<Contract>>({ max: 32 });

  constructor(
    @Inject(CATALOG) private readonly catalog: Catalog,
    private readonly apis: InternalApis,
    private readonly sandbox: Sandbox,
  ) {}

  async derive(grant: DeriveGrant, token: string): Promise<DeriveReport> {
    const { workspace_id, digest } = grant;
    const contract = this.#derived.get(digest) ?? (await this.#compile(grant, token));
    if (contract.ok) this.#derived.set(digest, contract);
    return { purpose: 'derive', workspace_id, digest, contract };
  }

  get(grant: Grant, token: string): Promise<LoadedPackage> {
    return this.#loaded.forceFetch(`${grant.workspace_id} ${grant.digest}`, { context: { grant, token } });
  }

  async #compile(grant: Grant, token: string): Promise<Checked<Contract>> {
    const { files } = await this.#fetch(grant, token);
    const compiled = await compile(files, { sandbox: this.sandbox, catalog: this.catalog });
    return compiled.ok ? { ok: true, value: compiled.value.contract } : compiled;
  }

  async #load(grant: Grant, token: string): Promise<LoadedPackage> {
    const { files, contract } = await this.#fetch(grant, token);
    if (!contract) throw new Error('The package was not admitted.');
    const manifest = valueOf(readManifest(files, this.catalog));
    const { language } = valueOf(readLayout(files));
    return {
      manifest,
      contract,
      language,
      program: await this.sandbox.load(files, language),
      bytes: [...files.values()].reduce((sum, { length }) => sum + length + BLOCK_BYTES, 0),
    };
  }

  async #fetch(grant: Grant, token: string): Promise<{ files: ProjectFiles; contract?: Contract }> {
    const { archive, contract } = await retry(() =>
      this.apis.controller.post('/team/package', { grant: token }),
    );
    const files = valueOf(await unpackProject(Buffer.from(archive, 'base64')));
    if (digestProject(files) !== grant.digest)
      throw new RuntimeUnavailableError('The stored package does not match its digest.');
    return { files, contract };
  }
}

/** An admitted package can stop fitting, as when its provider leaves the catalog. */
function valueOf<T>(checked: Checked<T>): T {
  if (checked.ok) return checked.value;
  throw new RuntimeUnavailableError(`The Assistant cannot run here: ${checked.diagnostics[0]?.message}`);
}

import { Body, Controller, Inject, Param, Query, Req } from '@nestjs/common';
import { MAX_ARCHIVE_BYTES } from '@tokenward/archive';
import type { Catalog } from '@tokenward/catalog';
import { Database } from '@tokenward/database';
import type { Language } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { FastifyRequest } from 'fastify';
import { From, type PersonCaller } from '../http/caller.js';
import { InLanguage } from '../http/language.js';
import { listOf, type Page, whole } from '../http/paging.js';
import { readBytes } from '../http/raw-body.js';
import { Route, WORKSPACE } from '../http/route.js';
import { CATALOG } from '../providers/catalog.js';
import { Admission } from './admission.js';
import { Bundled, Installation, Pin, Review, Source, Version } from './assistants.api.js';
import { Assistants, type Release } from './assistants.js';
import { bundledArchive, listBundled } from './bundle.js';
import { Installer } from './installer.js';

const ASSISTANT = `${WORKSPACE}/assistants/:assistant`;
const UPLOAD = { who: 'person', query: Source, rawBody: 'application/gzip', status: 201 } as const;

interface AssistantPath {
  workspace: string;
  assistant: string;
}

/** The routes that change which release is installed. */
@Controller()
export class ReleasesController {
  constructor(
    @Inject(CATALOG) private readonly catalog: Catalog,
    private readonly db: Database,
    private readonly assistants: Assistants,
    private readonly admission: Admission,
    private readonly installer: Installer,
  ) {}

  @Route('GET', '/v1/bundled-assistants', {
    who: 'person',
    summary: 'List the Assistants that can be installed by name',
    reply: listOf(Bundled),
  })
  async bundled(@InLanguage() language: Language): Promise<Page<Bundled>> {
    return whole(await listBundled(this.catalog, language));
  }

  @Route('POST', `${WORKSPACE}/assistants`, {
    ...UPLOAD,
    summary:
      "Install a gzip tar of an Assistant's folder, or a bundled Assistant. An upgrade that asks for more is 409, with a `review`",
    reply: Installation,
  })
  async install(
    @From() caller: PersonCaller,
    @Param('workspace') workspace: string,
    @Query() source: Source,
    @Req() request: FastifyRequest,
    @InLanguage() language: Language,
  ): Promise<Installation> {
    return this.installer.install(await this.admit(caller, workspace, source, request), { caller, language });
  }

  @Route('POST', `${WORKSPACE}/reviews`, {
    ...UPLOAD,
    summary: 'Admit an Assistant and show what it asks for, without installing it',
    reply: Review,
  })
  async review(
    @From() caller: PersonCaller,
    @Param('workspace') workspace: string,
    @Query() source: Source,
    @Req() request: FastifyRequest,
    @InLanguage() language: Language,
  ): Promise<Review> {
    return this.installer.review(await this.admit(caller, workspace, source, request), { caller, language });
  }

  @Route('GET', `${WORKSPACE}/reviews/:digest`, {
    who: 'person',
    summary: 'Show what an admitted version asks for',
    reply: Review,
  })
  async reviewAdmitted(
    @From() caller: PersonCaller,
    @Param() path: { workspace: string; digest: string },
    @InLanguage() language: Language,
  ): Promise<Review> {
    return this.installer.review(await this.assistants.release(path.workspace, path.digest), {
      caller,
      language,
    });
  }

  @Route('PUT', ASSISTANT, {
    who: 'person',
    summary: 'Install an admitted version: confirm a review, or roll back',
    body: Pin,
    reply: Installation,
  })
  async pin(
    @From() caller: PersonCaller,
    @Param() path: AssistantPath,
    @Body() body: Pin,
    @InLanguage() language: Language,
  ): Promise<Installation> {
    const release = await this.assistants.release(path.workspace, body.digest);
    if (release.manifest.shimpz.id !== path.assistant)
      throw new Problem('not_found', `That is no version of ${path.assistant}.`);
    return this.installer.install(release, { caller, language }, body.confirmation);
  }

  @Route('GET', `${ASSISTANT}/versions`, {
    who: 'person',
    summary: 'List the admitted versions, newest first',
    reply: listOf(Version),
  })
  async versions(@Param() { workspace: workspace_id, assistant }: AssistantPath): Promise<Page<Version>> {
    const rows = await this.db.package.findMany({
      where: { workspace_id, assistant },
      select: { version: true, digest: true, created_at: true, installations: true },
      orderBy: { created_at: 'desc' },
    });
    return whole(
      rows.map(({ version, digest, created_at, installations }) => ({
        version: version ?? '',
        digest,
        uploaded_at: created_at.toISOString(),
        installed: installations.length > 0,
      })),
    );
  }

  @Route('DELETE', ASSISTANT, {
    who: 'person',
    summary: 'Uninstall an Assistant, and revoke and forget its credentials',
    status: 204,
  })
  uninstall(@From() caller: PersonCaller, @Param() { workspace, assistant }: AssistantPath): Promise<void> {
    return this.installer.uninstall(workspace, assistant, caller.id);
  }

  private async admit(
    caller: PersonCaller,
    workspace: string,
    { bundled }: Source,
    request: FastifyRequest,
  ): Promise<Release> {
    const archive = await (bundled === undefined
      ? readBytes(request, MAX_ARCHIVE_BYTES)
      : bundledArchive(bundled));
    return this.admission.admit(workspace, archive, caller.id);
  }
}

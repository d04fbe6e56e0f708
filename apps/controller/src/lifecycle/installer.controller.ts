import { Body, Controller, Param, Query, Req } from '@nestjs/common';
import { MAX_ARCHIVE_BYTES } from '@tokenward/archive';
import { assistantIdProblem } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { FastifyRequest } from 'fastify';
import { Admission } from '../assistants/admission.service.js';
import {
  Alias,
  Assistant,
  AssistantsQuery,
  Installation,
  Selection,
  Source,
} from '../assistants/assistants.schema.js';
import { Assistants } from '../assistants/assistants.service.js';
import { Bundle } from '../assistants/bundle.service.js';
import { notInstalled } from '../assistants/release.js';
import { callable, withoutSchemas } from '../assistants/views.js';
import { Credentials } from '../connections/credentials.service.js';
import { type Caller, From, listOf, readBytes, Route, pageOf } from '../platform/http/index.js';
import { Review } from './review.schema.js';
import { Installer } from './installer.service.js';
import { For, type Viewer } from './viewer.js';

const UPLOAD = { query: Source, rawBody: 'application/octet-stream', status: 201 } as const;

@Controller()
export class InstallerController {
  constructor(
    private readonly assistants: Assistants,
    private readonly bundle: Bundle,
    private readonly admission: Admission,
    private readonly credentials: Credentials,
    private readonly installer: Installer,
  ) {}

  @Route('GET W/assistants', 'assistants.read', {
    summary: 'List the Assistants',
    ...listOf(Assistant, AssistantsQuery),
  })
  async list(@For() viewer: Viewer, @Query() query: AssistantsQuery) {
    const releases = await this.assistants.all(viewer.caller.workspace);
    const visible = releases.filter((release) => callable(release, viewer.caller).length > 0);
    const { items, next_cursor } = pageOf(visible, query, ({ assistant }) => assistant);
    const views = await Promise.all(items.map((release) => this.installer.view(release, viewer)));
    return { items: query.schemas === 'false' ? views.map(withoutSchemas) : views, next_cursor };
  }

  @Route('GET W/assistants/:assistant', 'assistants.read', { summary: 'Read an Assistant', reply: Assistant })
  async read(@For() viewer: Viewer, @Param('assistant') id: string) {
    const release = await this.assistants.installed(viewer.caller.workspace, id);
    if (callable(release, viewer.caller).length === 0) throw notInstalled(id);
    if (viewer.caller.credential === 'session') await this.credentials.check(release, viewer.caller.id);
    return this.installer.view(release, viewer);
  }

  @Route('POST W/assistants', 'assistants.install', {
    ...UPLOAD,
    summary:
      "Install a zip, tar or gzip tar of an Assistant's folder, or a bundled one. What needs confirming is 409, with a `review`",
    reply: Installation,
  })
  async install(@For() viewer: Viewer, @Query() source: Source, @Req() request: FastifyRequest) {
    return this.installer.install(await this.#admit(viewer, source, request), viewer);
  }

  @Route('POST W/reviews', 'assistants.install', {
    ...UPLOAD,
    summary: 'Admit an Assistant and show what it asks for, without installing it',
    reply: Review,
  })
  async review(@For() viewer: Viewer, @Query() source: Source, @Req() request: FastifyRequest) {
    return this.installer.review(await this.#admit(viewer, source, request), viewer);
  }

  @Route('GET W/reviews/:digest', 'workspace.read', {
    summary: 'Show what a version asks for',
    query: Alias,
    reply: Review,
  })
  async reviewAdmitted(@For() viewer: Viewer, @Param('digest') digest: string, @Query() { as }: Alias) {
    const version = { workspace_id: viewer.caller.workspace, digest, assistant: aliasOf(as) };
    return this.installer.review(await this.assistants.release(version), viewer);
  }

  @Route('PUT W/assistants/:assistant', 'assistants.install', {
    summary: 'Install an admitted version: confirm a review, or roll back',
    body: Selection,
    reply: Installation,
  })
  async select(@For() viewer: Viewer, @Param('assistant') id: string, @Body() body: Selection) {
    const workspace_id = viewer.caller.workspace;
    const release = await this.assistants.release({ workspace_id, digest: body.digest, assistant: id });
    const known = [id, (await this.assistants.find(workspace_id, id))?.manifest.shimpz.id];
    if (body.alias) aliasOf(id);
    else if (!known.includes(release.manifest.shimpz.id))
      throw new Problem('not_found', `That is no version of ${id}.`);
    return this.installer.install(release, viewer, body);
  }

  @Route('DELETE W/assistants/:assistant', 'shared.revoke', {
    summary: 'Uninstall an Assistant, and revoke and forget its credentials',
    status: 204,
  })
  uninstall(@From() caller: Caller, @Param('assistant') id: string) {
    return this.installer.uninstall(caller, id);
  }

  async #admit({ caller }: Viewer, { bundled, as }: Source, request: FastifyRequest) {
    const read = () => (bundled ? this.bundle.archive(bundled) : readBytes(request, MAX_ARCHIVE_BYTES));
    return this.admission.admit(caller, read, aliasOf(as));
  }
}

function aliasOf(id: string | undefined): string | undefined {
  const problem = id === undefined ? undefined : assistantIdProblem(id);
  if (problem)
    throw new Problem('invalid_request', `The id to install it as ${problem}.`, { pointer: '/as' });
  return id;
}

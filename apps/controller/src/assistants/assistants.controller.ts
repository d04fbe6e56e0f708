import { Controller, Param, Query } from '@nestjs/common';
import type { Language } from '@tokenward/schemas';
import {
  type Caller,
  From,
  InLanguage,
  listOf,
  Route,
  pageOf,
  type PageQuery,
} from '../platform/http/index.js';
import { Action, Bundled, Runtime, Version } from './assistants.schema.js';
import { Assistants } from './assistants.service.js';
import { Bundle } from './bundle.service.js';
import { Runtimes } from './runtime.service.js';
import { actionViews } from './views.js';

@Controller()
export class AssistantsController {
  constructor(
    private readonly assistants: Assistants,
    private readonly bundle: Bundle,
    private readonly runtimes: Runtimes,
  ) {}

  @Route('GET W/actions', 'assistants.read', {
    summary: 'List the Actions that the caller may call',
    ...listOf(Action),
  })
  async actions(@From() caller: Caller, @Query() query: PageQuery, @InLanguage() language: Language) {
    const releases = await this.assistants.all(caller.workspace);
    const actions = releases.flatMap((release) => actionViews(release, caller, language));
    return pageOf(actions, query, ({ assistant, id }) => `${assistant} ${id}`);
  }

  @Route('GET W/assistants/:assistant/versions', 'workspace.read', {
    summary: 'List the admitted versions, newest first',
    ...listOf(Version),
  })
  async versions(
    @From() { workspace }: Caller,
    @Param('assistant') assistant: string,
    @Query() query: PageQuery,
  ) {
    const versions = await this.assistants.versions(workspace, assistant);
    return pageOf(versions, query, ({ uploaded_at, digest }) => uploaded_at + digest, 'descending');
  }

  @Route('GET W/runtime', 'assistants.install', {
    summary: "Say what a package's libraries must be built for",
    reply: Runtime,
  })
  runtime() {
    return this.runtimes.ask();
  }

  @Route('GET /v1/bundled-assistants', 'account.read', {
    summary: 'List the Assistants that can be installed by name',
    ...listOf(Bundled),
  })
  async bundled(@Query() query: PageQuery, @InLanguage() language: Language) {
    return pageOf(await this.bundle.list(language), query, ({ id }) => id);
  }
}

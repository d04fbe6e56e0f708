import { Controller, Param } from '@nestjs/common';
import type { Language } from '@tokenward/schemas';
import { type Caller, From, InLanguage, listOf, Route, whole } from '../platform/http/index.js';
import { Action, Bundled, Version } from './assistants.schema.js';
import { Assistants } from './assistants.service.js';
import { Bundle } from './bundle.service.js';
import { actionViews } from './views.js';

@Controller()
export class AssistantsController {
  constructor(
    private readonly assistants: Assistants,
    private readonly bundle: Bundle,
  ) {}

  @Route('GET W/actions', 'assistants.read', {
    summary: 'List the Actions that the caller may call',
    reply: listOf(Action),
  })
  async actions(@From() caller: Caller, @InLanguage() language: Language) {
    const releases = await this.assistants.all(caller.workspace);
    return whole(releases.flatMap((release) => actionViews(release, caller, language)));
  }

  @Route('GET W/assistants/:assistant/versions', 'workspace.read', {
    summary: 'List the admitted versions, newest first',
    reply: listOf(Version),
  })
  async versions(@From() { workspace }: Caller, @Param('assistant') assistant: string) {
    return whole(await this.assistants.versions(workspace, assistant));
  }

  @Route('GET /v1/bundled-assistants', 'account.read', {
    summary: 'List the Assistants that can be installed by name',
    reply: listOf(Bundled),
  })
  async bundled(@InLanguage() language: Language) {
    return whole(await this.bundle.list(language));
  }
}

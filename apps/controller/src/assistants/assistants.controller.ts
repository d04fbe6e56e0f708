import { Controller, Param } from '@nestjs/common';
import type { Language } from '@tokenward/schemas';
import { type Caller, From } from '../http/caller.js';
import { InLanguage } from '../http/language.js';
import { listOf, type Page, whole } from '../http/paging.js';
import { Route, WORKSPACE } from '../http/route.js';
import { Credentials } from '../integrations/credentials.js';
import { Settings } from '../settings.js';
import { Action, Assistant } from './assistants.api.js';
import { Assistants, type Release } from './assistants.js';
import { actionViews, assistantView, type Viewer } from './views.js';

@Controller()
export class AssistantsController {
  constructor(
    private readonly settings: Settings,
    private readonly assistants: Assistants,
    private readonly credentials: Credentials,
  ) {}

  @Route('GET', `${WORKSPACE}/assistants`, {
    who: 'either',
    summary: 'List the installed Assistants',
    reply: listOf(Assistant),
  })
  async list(
    @From() caller: Caller,
    @Param('workspace') workspace: string,
    @InLanguage() language: Language,
  ): Promise<Page<Assistant>> {
    const releases = await this.assistants.all(workspace);
    const views = await Promise.all(releases.map((release) => this.view(release, { caller, language })));
    return whole(views.filter(({ actions }) => actions.length > 0));
  }

  @Route('GET', `${WORKSPACE}/assistants/:assistant`, {
    who: 'either',
    summary: 'Read an Assistant',
    reply: Assistant,
  })
  async read(
    @From() caller: Caller,
    @Param('workspace') workspace: string,
    @Param('assistant') assistant: string,
    @InLanguage() language: Language,
  ): Promise<Assistant> {
    return this.view(await this.assistants.installed(workspace, assistant), { caller, language });
  }

  @Route('GET', `${WORKSPACE}/actions`, {
    who: 'either',
    summary: 'List the Actions that the caller may call',
    reply: listOf(Action),
  })
  async actions(
    @From() caller: Caller,
    @Param('workspace') workspace: string,
    @InLanguage() language: Language,
  ): Promise<Page<Action>> {
    const releases = await this.assistants.all(workspace);
    return whole(releases.flatMap((release) => actionViews(release, { caller, language })));
  }

  private async view(release: Release, viewer: Viewer): Promise<Assistant> {
    return assistantView(release, await this.credentials.holdings(release), viewer, this.settings.publicUrl);
  }
}

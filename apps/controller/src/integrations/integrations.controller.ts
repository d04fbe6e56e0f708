import { Controller, Param, Redirect, Req } from '@nestjs/common';
import { Problem } from '@tokenward/service';
import type { FastifyRequest } from 'fastify';
import Type from 'typebox';
import { Assistants } from '../assistants/assistants.js';
import { From, type PersonCaller } from '../http/caller.js';
import { Route, WORKSPACE } from '../http/route.js';
import { PAGES } from '../links.js';
import { Settings } from '../settings.js';
import { Broker } from './broker.js';
import { Credentials } from './credentials.js';

const INTEGRATION = `${WORKSPACE}/assistants/:assistant/integrations/:provider`;

interface IntegrationPath {
  workspace: string;
  assistant: string;
  provider: string;
}

@Controller()
export class IntegrationsController {
  constructor(
    private readonly settings: Settings,
    private readonly assistants: Assistants,
    private readonly broker: Broker,
    private readonly credentials: Credentials,
  ) {}

  @Route('POST', `${INTEGRATION}/authorization`, {
    who: 'person',
    summary: "Begin connecting an Integration; the answer is the provider's consent page",
    status: 201,
    reply: Type.Object({ url: Type.String() }),
  })
  async authorize(@From() caller: PersonCaller, @Param() path: IntegrationPath): Promise<{ url: string }> {
    const { workspace, assistant, provider } = path;
    const { manifest } = await this.assistants.installed(workspace, assistant);
    const scopes = manifest.integrations[provider]?.scopes;
    if (!scopes) throw new Problem('not_found', `${assistant} declares no Integration ${provider}.`);
    return this.broker.post('/controller/consents/begin', {
      workspace_id: workspace,
      assistant,
      provider,
      scopes,
      person_id: caller.id,
      redirect_uri: this.settings.publicUrl + PAGES.oauthCallback,
    });
  }

  @Route('GET', PAGES.oauthCallback, {
    who: 'person',
    summary: 'Where a provider sends the person back',
    status: 303,
  })
  @Redirect(undefined, 303)
  async callback(@From() caller: PersonCaller, @Req() request: FastifyRequest): Promise<{ url: string }> {
    const query = new URL(request.url, this.settings.publicUrl).searchParams.toString();
    try {
      const done = await this.broker.post('/controller/consents/complete', { person_id: caller.id, query });
      const outcome = new URLSearchParams({ connected: done.provider });
      if (done.missing_scopes.length > 0) outcome.set('missing_scopes', done.missing_scopes.join(' '));
      return { url: `${PAGES.assistant(done.workspace_id, done.assistant)}?${outcome.toString()}` };
    } catch (error) {
      // A browser is sent to a page that explains the code; a program gets the problem.
      if (error instanceof Problem && request.headers.accept?.includes('text/html'))
        return { url: `/?error=${error.code}` };
      throw error;
    }
  }

  @Route('DELETE', INTEGRATION, {
    who: 'person',
    summary: 'Revoke the tokens at the provider and forget them',
    reply: Type.Object({ revoked_at_provider: Type.Boolean() }),
  })
  async disconnect(
    @From() caller: PersonCaller,
    @Param() path: IntegrationPath,
  ): Promise<{ revoked_at_provider: boolean }> {
    return this.credentials.disconnect(path.workspace, path.assistant, path.provider, caller.id);
  }

  @Route('DELETE', `${WORKSPACE}/assistants/:assistant/stored-inputs/:name`, {
    who: 'person',
    summary: 'Forget a Stored Input',
    status: 204,
  })
  async clear(
    @From() caller: PersonCaller,
    @Param() path: { workspace: string; assistant: string; name: string },
  ): Promise<void> {
    await this.credentials.clear(
      path.workspace,
      { assistant: path.assistant, name: path.name },
      { actor: caller.id },
    );
  }
}

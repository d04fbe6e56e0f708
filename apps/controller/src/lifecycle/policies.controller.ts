import { Body, Controller, Param } from '@nestjs/common';
import { ApproversChoice, Assistant, ModeChoice } from '../assistants/assistants.schema.js';
import { Assistants } from '../assistants/assistants.service.js';
import { type PersonCaller, Route } from '../platform/http/index.js';
import { Installer } from './installer.service.js';
import { Policies } from './policies.service.js';
import { For, type Viewer } from './viewer.js';

type Owner = Viewer & { caller: PersonCaller };

@Controller()
export class PoliciesController {
  constructor(
    private readonly assistants: Assistants,
    private readonly installer: Installer,
    private readonly policies: Policies,
  ) {}

  @Route('PUT W/assistants/:assistant/integrations/:provider', 'workspace.manage', {
    summary:
      "Make an Integration shared or personal. A change ends its connections, and the Assistant's allow rules",
    body: ModeChoice,
    reply: Assistant,
  })
  async setIntegrationMode(
    @For() owner: Owner,
    @Param() { assistant, provider }: { assistant: string; provider: string },
    @Body() { mode }: ModeChoice,
  ) {
    const release = await this.assistants.installed(owner.caller.workspace, assistant);
    await this.policies.setMode(owner.caller, release, 'connection', provider, mode);
    return this.installer.view(release, owner);
  }

  @Route('PUT W/assistants/:assistant/stored-inputs/:name/mode', 'workspace.manage', {
    summary:
      "Make a Stored Input shared or personal. A change ends its values, and the Assistant's allow rules",
    body: ModeChoice,
    reply: Assistant,
  })
  async setInputMode(
    @For() owner: Owner,
    @Param() { assistant, name }: { assistant: string; name: string },
    @Body() { mode }: ModeChoice,
  ) {
    const release = await this.assistants.installed(owner.caller.workspace, assistant);
    await this.policies.setMode(owner.caller, release, 'stored_input', name, mode);
    return this.installer.view(release, owner);
  }

  @Route('PUT W/assistants/:assistant/approvers', 'workspace.manage', {
    summary: 'Say who may approve its writes on shared accounts',
    body: ApproversChoice,
    reply: Assistant,
  })
  async setApprovers(@For() owner: Owner, @Param('assistant') id: string, @Body() body: ApproversChoice) {
    await this.policies.setApprovers(owner.caller, id, body);
    return this.installer.view(await this.assistants.installed(owner.caller.workspace, id), owner);
  }
}

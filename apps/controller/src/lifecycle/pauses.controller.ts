import { Controller, Param } from '@nestjs/common';
import { Keys } from '../identity/keys.service.js';
import { Workspaces } from '../identity/workspaces.service.js';
import { From, type PersonCaller, Route } from '../platform/http/index.js';
import { Policies } from './policies.service.js';
import { Removals } from './removals.service.js';

const pausing = (what: string) => ({
  summary: `Pause ${what}. What is running is cancelled, and what waits for a person goes on waiting`,
  status: 204,
});
const RESUMING = { summary: 'Resume it', status: 204 };

@Controller()
export class PausesController {
  constructor(
    private readonly keys: Keys,
    private readonly workspaces: Workspaces,
    private readonly policies: Policies,
    private readonly removals: Removals,
  ) {}

  @Route('PUT W/pause', 'workspace.stop', pausing('the whole workspace'))
  pauseWorkspace(@From() caller: PersonCaller) {
    return this.removals.thenCancel(caller, this.workspaces.setPaused(caller, true));
  }

  @Route('DELETE W/pause', 'workspace.manage', RESUMING)
  resumeWorkspace(@From() caller: PersonCaller) {
    return this.workspaces.setPaused(caller, false);
  }

  @Route('PUT W/assistants/:assistant/pause', 'workspace.stop', pausing('an Assistant'))
  pauseAssistant(@From() caller: PersonCaller, @Param('assistant') id: string) {
    return this.removals.thenCancel(caller, this.policies.setPaused(caller, id, true));
  }

  @Route('DELETE W/assistants/:assistant/pause', 'workspace.manage', RESUMING)
  resumeAssistant(@From() caller: PersonCaller, @Param('assistant') id: string) {
    return this.policies.setPaused(caller, id, false);
  }

  @Route('PUT W/keys/:id/pause', 'own.revoke', pausing('a key'))
  pauseKey(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.removals.thenCancel(caller, this.keys.setPaused(caller, id, true));
  }

  @Route('DELETE W/keys/:id/pause', 'keys.create', RESUMING)
  resumeKey(@From() caller: PersonCaller, @Param('id') id: string) {
    return this.keys.setPaused(caller, id, false);
  }
}

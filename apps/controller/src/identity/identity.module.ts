import { Module } from '@nestjs/common';
import { AccessGuard } from './access.guard.js';
import { FactorsController } from './factors.controller.js';
import { Factors } from './factors.service.js';
import { FirstOwner } from './first-owner.service.js';
import { Guesses } from './guesses.service.js';
import { Invitations } from './invitations.service.js';
import { KeysController } from './keys.controller.js';
import { Keys } from './keys.service.js';
import { OperatorsController } from './operators.controller.js';
import { Operators } from './operators.service.js';
import { Passkeys } from './passkeys.service.js';
import { People } from './people.service.js';
import { Proofs } from './proofs.service.js';
import { SessionsController } from './sessions.controller.js';
import { Sessions } from './sessions.service.js';
import { SsoDomains } from './sso-domains.service.js';
import { SsoFlows } from './sso-flows.service.js';
import { SsoProvider } from './sso-provider.service.js';
import { SsoController } from './sso.controller.js';
import { Sso } from './sso.service.js';
import { TerminalSignInsController } from './terminal-sign-ins.controller.js';
import { TerminalSignIns } from './terminal-sign-ins.service.js';
import { WorkspacesController } from './workspaces.controller.js';
import { Workspaces } from './workspaces.service.js';

@Module({
  controllers: [
    SessionsController,
    SsoController,
    TerminalSignInsController,
    FactorsController,
    WorkspacesController,
    KeysController,
    OperatorsController,
  ],
  providers: [
    AccessGuard,
    Factors,
    FirstOwner,
    Guesses,
    Invitations,
    Keys,
    Operators,
    Passkeys,
    People,
    Proofs,
    Sessions,
    Sso,
    SsoDomains,
    SsoFlows,
    SsoProvider,
    TerminalSignIns,
    Workspaces,
  ],
  exports: [Keys, People, Proofs, Workspaces],
})
export class IdentityModule {}

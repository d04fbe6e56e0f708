import type { INestApplication, ModuleMetadata } from '@nestjs/common';
import { loadCatalog } from '@tokenward/catalog';
import { Database } from '@tokenward/database';
import { Queues } from '@tokenward/queue';
import { Admission } from './assistants/admission.js';
import { AssistantsController } from './assistants/assistants.controller.js';
import { Assistants } from './assistants/assistants.js';
import { Installer } from './assistants/installer.js';
import { ReleasesController } from './assistants/releases.controller.js';
import { AuditLog } from './audit/audit-log.js';
import { AuditController } from './audit/audit.controller.js';
import { Background } from './background.js';
import { TeamDoorController } from './door/team-door.controller.js';
import { FactorsController } from './factors/factors.controller.js';
import { Factors } from './factors/factors.js';
import { Passkeys } from './factors/passkeys.js';
import { FilesController } from './files/files.controller.js';
import { Files } from './files/files.js';
import { HealthController } from './health/health.controller.js';
import { AccessGuard } from './http/access.guard.js';
import { Broker } from './integrations/broker.js';
import { Credentials } from './integrations/credentials.js';
import { IntegrationsController } from './integrations/integrations.controller.js';
import { KeysController } from './keys/keys.controller.js';
import { McpController } from './mcp/mcp.controller.js';
import { ToolCalls } from './mcp/tool-calls.js';
import { Answers } from './operations/answers.js';
import { Dispatcher } from './operations/dispatcher.js';
import { Intake } from './operations/intake.js';
import { Journal } from './operations/journal.js';
import { OperationsController } from './operations/operations.controller.js';
import { Operations } from './operations/operations.js';
import { Outcomes } from './operations/outcomes.js';
import { Settlements } from './operations/settlements.js';
import { Sweeper } from './operations/sweeper.js';
import { FirstOwner } from './people/first-owner.js';
import { Guesses } from './people/guesses.js';
import { Invitations } from './people/invitations.js';
import { SessionsController } from './people/sessions.controller.js';
import { Sessions } from './people/sessions.js';
import { CATALOG } from './providers/catalog.js';
import { ProvidersController } from './providers/providers.controller.js';
import { Settings } from './settings.js';
import { Retention } from './upkeep/retention.js';
import { Gauges } from './upkeep/telemetry.js';
import { Waiters } from './waiters.js';
import { MembersController } from './workspaces/members.controller.js';
import { WorkspacesController } from './workspaces/workspaces.controller.js';

export function publicModule(settings: Settings, queues: Queues): ModuleMetadata {
  return {
    controllers: [
      HealthController,
      SessionsController,
      FactorsController,
      WorkspacesController,
      MembersController,
      ProvidersController,
      KeysController,
      AssistantsController,
      ReleasesController,
      IntegrationsController,
      FilesController,
      OperationsController,
      AuditController,
      McpController,
    ],
    providers: [
      { provide: Settings, useValue: settings },
      { provide: Queues, useValue: queues },
      { provide: Database, useValue: new Database(settings.databaseUrl.reveal()) },
      { provide: CATALOG, useValue: loadCatalog(settings.providersDir) },
      AccessGuard,
      Admission,
      Answers,
      Assistants,
      AuditLog,
      Background,
      Broker,
      Credentials,
      Dispatcher,
      Factors,
      Files,
      FirstOwner,
      Gauges,
      Guesses,
      Installer,
      Intake,
      Invitations,
      Journal,
      Operations,
      Outcomes,
      Passkeys,
      Retention,
      Sessions,
      Settlements,
      Sweeper,
      ToolCalls,
      Waiters,
    ],
  };
}

/** The private door has its own port, and borrows the public app's services. */
export function doorModule(app: INestApplication): ModuleMetadata {
  return {
    controllers: [TeamDoorController],
    providers: [Settings, Database, Journal].map((provide) => ({
      provide,
      useValue: app.get<unknown>(provide),
    })),
  };
}

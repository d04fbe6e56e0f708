import { Module } from '@nestjs/common';
import { AssistantsModule } from '../assistants/assistants.module.js';
import { ConnectionsModule } from '../connections/connections.module.js';
import { IdentityModule } from '../identity/identity.module.js';
import { OperationsModule } from '../operations/operations.module.js';
import { RulesModule } from '../rules/rules.module.js';
import { EndingsController } from './endings.controller.js';
import { Endings } from './endings.service.js';
import { InstallerController } from './installer.controller.js';
import { Installer } from './installer.service.js';
import { PausesController } from './pauses.controller.js';
import { PoliciesController } from './policies.controller.js';
import { Policies } from './policies.service.js';
import { ProvidersController } from './providers.controller.js';
import { RemovalsController } from './removals.controller.js';
import { Removals } from './removals.service.js';
import { Restore } from './restore.service.js';
import { Retention } from './retention.service.js';

/** Changes that reach across features: installing, removing, restoring, and deleting what has had its time. */
@Module({
  imports: [IdentityModule, AssistantsModule, ConnectionsModule, RulesModule, OperationsModule],
  controllers: [
    EndingsController,
    InstallerController,
    PausesController,
    PoliciesController,
    ProvidersController,
    RemovalsController,
  ],
  providers: [Endings, Installer, Policies, Removals, Restore, Retention],
})
export class LifecycleModule {}

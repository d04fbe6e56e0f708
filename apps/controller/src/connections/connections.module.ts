import { Module } from '@nestjs/common';
import { AssistantsModule } from '../assistants/assistants.module.js';
import { IdentityModule } from '../identity/identity.module.js';
import { ConnectionList } from './connection-list.service.js';
import { ConnectionsController } from './connections.controller.js';
import { Credentials } from './credentials.service.js';
import { Pasted } from './pasted.service.js';
import { Providers } from './providers.service.js';
import { Revocations } from './revocations.service.js';
import { StoredInputs } from './stored-inputs.service.js';
import { StoredProviders } from './stored-providers.service.js';

@Module({
  imports: [IdentityModule, AssistantsModule],
  controllers: [ConnectionsController],
  providers: [ConnectionList, Credentials, Pasted, Providers, Revocations, StoredInputs, StoredProviders],
  exports: [ConnectionList, Credentials, Pasted, Providers, StoredInputs, StoredProviders],
})
export class ConnectionsModule {}

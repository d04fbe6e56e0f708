import { Module } from '@nestjs/common';
import { AssistantsModule } from '../assistants/assistants.module.js';
import { ConnectionsController } from './connections.controller.js';
import { Credentials } from './credentials.service.js';
import { Providers } from './providers.service.js';

@Module({
  imports: [AssistantsModule],
  controllers: [ConnectionsController],
  providers: [Credentials, Providers],
  exports: [Credentials],
})
export class ConnectionsModule {}

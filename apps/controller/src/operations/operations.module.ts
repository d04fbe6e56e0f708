import { Module } from '@nestjs/common';
import { AssistantsModule } from '../assistants/assistants.module.js';
import { ConnectionsModule } from '../connections/connections.module.js';
import { IdentityModule } from '../identity/identity.module.js';
import { RulesModule } from '../rules/rules.module.js';
import { Answers } from './answers.service.js';
import { Attempts } from './attempts.service.js';
import { Dispatcher } from './dispatcher.service.js';
import { FilesController } from './files.controller.js';
import { Files } from './files.service.js';
import { Freezes } from './freezes.service.js';
import { HistoryRepository } from './history.repository.js';
import { Inbox } from './inbox.service.js';
import { Intake } from './intake.service.js';
import { Journal } from './journal.service.js';
import { Metrics } from './metrics.service.js';
import { OperationsController } from './operations.controller.js';
import { OperationsRepository } from './operations.repository.js';
import { Operations } from './operations.service.js';
import { Settlements } from './settlements.service.js';
import { Sweeper } from './sweeper.service.js';
import { Visibility } from './visibility.service.js';
import { Writes } from './writes.service.js';

const exported = [Intake, Journal, Operations, OperationsRepository, HistoryRepository];

@Module({
  imports: [IdentityModule, AssistantsModule, ConnectionsModule, RulesModule],
  controllers: [OperationsController, FilesController],
  providers: [
    ...exported,
    Answers,
    Attempts,
    Dispatcher,
    Files,
    Freezes,
    Inbox,
    Metrics,
    Settlements,
    Sweeper,
    Visibility,
    Writes,
  ],
  exports: exported,
})
export class OperationsModule {}

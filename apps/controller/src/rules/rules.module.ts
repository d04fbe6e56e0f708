import { Module } from '@nestjs/common';
import { AssistantsModule } from '../assistants/assistants.module.js';
import { IdentityModule } from '../identity/identity.module.js';
import { RulesController } from './rules.controller.js';
import { RulesRepository } from './rules.repository.js';
import { Rules } from './rules.service.js';

@Module({
  imports: [IdentityModule, AssistantsModule],
  controllers: [RulesController],
  providers: [Rules, RulesRepository],
  exports: [Rules],
})
export class RulesModule {}

import { Module } from '@nestjs/common';
import { Admission } from './admission.service.js';
import { AssistantsController } from './assistants.controller.js';
import { Assistants } from './assistants.service.js';
import { Bundle } from './bundle.service.js';

@Module({
  controllers: [AssistantsController],
  providers: [Admission, Assistants, Bundle],
  exports: [Admission, Assistants, Bundle],
})
export class AssistantsModule {}

import { Module } from '@nestjs/common';
import { IdentityModule } from '../identity/identity.module.js';
import { Admission } from './admission.service.js';
import { Archives } from './archives.service.js';
import { AssistantsController } from './assistants.controller.js';
import { Assistants } from './assistants.service.js';
import { Bundle } from './bundle.service.js';
import { ImportsController } from './imports.controller.js';
import { Imports } from './imports.service.js';
import { Runtimes } from './runtime.service.js';
import { Uploads } from './uploads.service.js';

@Module({
  imports: [IdentityModule],
  controllers: [AssistantsController, ImportsController],
  providers: [Admission, Archives, Assistants, Bundle, Imports, Runtimes, Uploads],
  exports: [Admission, Archives, Assistants, Bundle, Runtimes],
})
export class AssistantsModule {}

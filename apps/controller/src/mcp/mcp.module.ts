import { Module } from '@nestjs/common';
import { AssistantsModule } from '../assistants/assistants.module.js';
import { OperationsModule } from '../operations/operations.module.js';
import { McpController } from './mcp.controller.js';
import { ToolCalls } from './tool-calls.service.js';

@Module({
  imports: [AssistantsModule, OperationsModule],
  controllers: [McpController],
  providers: [ToolCalls],
})
export class McpModule {}

import { runAlone } from '@tokenward/service';
import { startController } from './index.js';

await runAlone(async (env) => {
  const controller = await startController(env);
  if (controller.setupUrl) process.stdout.write(`Make the first account at ${controller.setupUrl}\n`);
  return controller;
});

import { runScript } from '@tokenward/service';
import { afterRestore } from './commands.js';

await runScript(afterRestore);

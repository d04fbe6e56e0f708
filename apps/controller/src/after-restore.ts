import { runScript } from '@tokenward/service';
import { afterRestore } from './upkeep/after-restore.js';

await runScript(afterRestore);

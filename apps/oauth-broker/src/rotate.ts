import { runScript } from '@tokenward/service';
import { rotateVault } from './vault/rotation.js';

await runScript(rotateVault);

import { runAlone } from '@tokenward/service';
import { startTeam } from './index.js';

await runAlone(startTeam);

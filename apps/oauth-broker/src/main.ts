import { runAlone } from '@tokenward/service';
import { startBroker } from './broker.js';

await runAlone(startBroker);

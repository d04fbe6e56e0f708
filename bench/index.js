import { benchCheck } from './check.js';

benchCheck();

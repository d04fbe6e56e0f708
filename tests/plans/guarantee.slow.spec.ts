import { testGuarantee } from './guarantee.js';

testGuarantee(20, 2);

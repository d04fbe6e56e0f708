import { testGuarantee } from './guarantee.js';

testGuarantee(3, 1);

// npm runs `prepare` after every install in a clone, and it is also the only hook of `npm install git+…`.
// Only in that second case is this variable set, and only then is there work to do.
import { execSync } from 'node:child_process';

if (process.env._PACOTE_NO_PREPARE_) execSync('npm run prepack', { stdio: 'inherit' });

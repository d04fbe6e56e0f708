import { runScript } from '@tokenward/service';
import { addOperator } from './commands.js';

await runScript(async (env) => {
  const [email, ...rest] = process.argv.slice(2);
  if (!email || rest.length > 0) throw new Error('Usage: node operator.js EMAIL');
  return addOperator(env, email);
});

import { addOperator } from '@tokenward/controller/commands';
import { onInstallation } from './installation.js';

export async function makeOperator(email: string, { data }: { data?: string }): Promise<void> {
  console.log(await onInstallation(data, (env) => addOperator(env(), email)));
}

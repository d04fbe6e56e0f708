import { afterRestore } from '@tokenward/controller/commands';
import { onInstallation } from './installation.js';

export async function makeRestoreSafe({ data }: { data?: string }): Promise<void> {
  console.log(await onInstallation(data, (env) => afterRestore(env())));
}

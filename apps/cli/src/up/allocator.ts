import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * Left alone, glibc raises these limits as it goes, and then keeps some 90 MB that V8 has freed after optimizing the
 * database's code. It reads them only when a process starts.
 */
export const ALLOCATOR = { MALLOC_MMAP_THRESHOLD_: '262144', MALLOC_TRIM_THRESHOLD_: '1048576' };

const STOPS = ['SIGINT', 'SIGTERM'] as const;

/** Returns only in a process that has those settings or cannot use them. Any other runs its command again with them. */
export async function withAllocatorSettings(): Promise<void> {
  if (process.platform !== 'linux') return;
  if (process.env.MALLOC_TRIM_THRESHOLD_) {
    // Killing the parent below must end this process as well.
    process.once('disconnect', () => process.kill(process.pid, 'SIGKILL')).channel?.unref();
    return;
  }
  const args = [...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, ...ALLOCATOR };
  // From Node 22.15 on, a process can replace itself.
  const { execve } = process as { execve?(file: string, args: string[], env: object): never };
  execve?.(process.execPath, [process.execPath, ...args], env);

  const child = spawn(process.execPath, args, { env, stdio: ['inherit', 'inherit', 'inherit', 'ipc'] });
  for (const signal of STOPS) process.on(signal, () => child.kill(signal));
  const [status, signal] = await once(child, 'exit');
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  process.exit(status ?? 1);
}

/** Each child leads a process group, and a compiler's holds its esbuild. */
export function killGroup(pid: number): void {
  try {
    process.kill(process.platform === 'win32' ? pid : -pid, 'SIGKILL');
  } catch {
    // All of them have left by themselves.
  }
}

/**
 * oidc-provider prints a warning when it is imported on Node 20, and has no setting for it. The parts used
 * here work there, so that one line is held back and every other warning passes.
 */
async function importQuietly() {
  const { warn } = console;
  console.warn = (...args: unknown[]) => {
    if (!String(args[0]).includes('oidc-provider WARNING: Unsupported runtime')) warn(...args);
  };
  try {
    return await import('oidc-provider');
  } finally {
    console.warn = warn;
  }
}

let loading: ReturnType<typeof importQuietly> | undefined;

export const loadOidcProvider = () => (loading ??= importQuietly());

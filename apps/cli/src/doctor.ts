import { localSandbox } from './authoring/project.js';
import { connectTo } from './client/api.js';
import { currentLogin } from './client/login.js';
import { Exit, printJson, style, tell } from './terminal.js';

interface Finding {
  subject: string;
  ok: boolean;
  /** Without it nothing works. */
  essential?: boolean;
  detail: string;
}

const OLDEST_NODE = '20.19.0';

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const findings = [node(), ...(await runtimes()), await server()];
  if (json) printJson({ items: findings });
  else
    tell(
      ...findings.map(
        ({ subject, ok, detail }) =>
          `${ok ? style.green('✓') : style.yellow('!')} ${subject.padEnd(18)} ${detail}`,
      ),
    );
  if (findings.some(({ ok, essential }) => essential && !ok)) throw new Exit(1);
}

function node(): Finding {
  const ok = process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0;
  return {
    subject: 'Node',
    ok,
    essential: true,
    detail: ok ? process.version : `${process.version} is too old. Install ${OLDEST_NODE} or later.`,
  };
}

async function runtimes(): Promise<Finding[]> {
  const sandbox = localSandbox({});
  const look = async (subject: string, language: 'python' | 'typescript'): Promise<Finding> => {
    const status = await sandbox.status(language);
    const detail = status.available
      ? `${status.version}, ${status.confined ? 'confined' : 'UNCONFINED. Unset TOKENWARD_UNCONFINED_PYTHON.'}`
      : status.reason;
    return { subject, ok: status.available && status.confined, essential: language === 'typescript', detail };
  };
  try {
    return await Promise.all([look('TypeScript Actions', 'typescript'), look('Python Actions', 'python')]);
  } finally {
    await sandbox.close();
  }
}

async function server(): Promise<Finding> {
  try {
    const { url, token } = currentLogin();
    await connectTo(url).GET('/readyz');
    return {
      subject: 'Server',
      ok: true,
      detail: `${url} is ready.${token ? '' : ' Sign in with `tokenward login`.'}`,
    };
  } catch (error) {
    return { subject: 'Server', ok: false, detail: (error as Error).message };
  }
}

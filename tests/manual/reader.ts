import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';

/** Runs a script in bash at a real pseudo-terminal, types `keysFor` each question, and gives the screen. */
export async function typeIn(
  script: string,
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  keysFor: (question: string) => string,
): Promise<string> {
  const child = spawn('script', ['-qec', 'stty cols 300 rows 100; bash -ec "$TYPED"', '/dev/null'], {
    cwd,
    env: { ...env, TYPED: script },
  });
  let [raw, answered] = ['', 0];
  const screen = () => stripVTControlCharacters(raw);
  child.stdout.setEncoding('utf8').on('data', (text) => {
    raw += text;
    const questions = screen().match(/(?<=◆ {2}).*(?=\r?\n)/g) ?? [];
    while (answered < questions.length) child.stdin.write(keysFor(questions[answered++]!));
  });
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${script}\nexited with ${code}:\n${screen().slice(-3000)}`);
  return screen();
}

import * as clack from '@clack/prompts';
import type { Answer, HumanRequest } from '@tokenward/contracts';
import { answerProblem, legible, visible } from '@tokenward/schemas';
import { Exit, inert, oneLine } from './terminal.js';

const output = process.stderr;

export const hasPerson = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

export async function askOnce<T>(prompt: () => Promise<T>): Promise<Exclude<T, symbol>> {
  if (!hasPerson())
    throw new Exit(1, 'This needs an answer from a person, and there is no terminal to ask at.');
  const value = await prompt();
  if (clack.isCancel(value)) throw new Exit(1, 'Cancelled.');
  return value as Exclude<T, symbol>;
}

export const ask = {
  text: (message: string): Promise<string> => askOnce(() => clack.text({ message, output })),
  hidden: (message: string): Promise<string> => askOnce(() => clack.password({ message, output })),
  confirm: (message: string, initialValue = false): Promise<boolean> =>
    askOnce(() => clack.confirm({ message, initialValue, output })),
};

/** Before a step that cannot be undone. */
export async function confirm(question: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  if (!hasPerson()) throw new Exit(1, `${oneLine(question)}\nThere is no terminal to ask at. Add --yes.`);
  if (!(await ask.confirm(oneLine(question)))) throw new Exit(1, 'Nothing was changed.');
}

/** Shows a request with the facts beside it, and gives the person's answer, or `undefined` for a denial. */
export async function askRequest(
  request: HumanRequest<string>,
  facts: string[],
): Promise<Answer['value'] | undefined> {
  const description = request.description.replaceAll('\t', '    ').split(/\r?\n/).map(legible);
  clack.note([...description, '', ...facts.map(inert)].join('\n'), legible(request.title), {
    output,
  });
  if (!('label' in request)) return (await ask.confirm('Allow this?')) || undefined;
  for (;;) {
    const value = await askField(request);
    const problem = answerProblem(request, value);
    if (!problem) return value;
    clack.log.error(problem, { output });
  }
}

function askField(request: Extract<HumanRequest<string>, { label: string }>): Promise<string | string[]> {
  const message = legible(request.label);
  if ('options' in request) {
    const options = request.options.map(({ value, label, description }) => ({
      value,
      // The label is the creator's wording, and the value is what the Action gets.
      label: `${legible(label)} (${visible(value, Infinity)})`,
      hint: description ? legible(description) : undefined,
    }));
    if (request.kind === 'input:choices')
      return askOnce(() => clack.multiselect({ message, options, required: false, output }));
    const none = request.required ? [] : [{ value: '', label: 'None' }];
    return askOnce(() => clack.select({ message, options: [...options, ...none], output }));
  }
  if (request.kind === 'input:password') return ask.hidden(message);
  const prompt = request.kind === 'input:textarea' ? clack.multiline : clack.text;
  return askOnce(() =>
    prompt({
      message,
      placeholder: request.placeholder ? legible(request.placeholder) : undefined,
      defaultValue: '',
      showSubmit: true,
      output,
    }),
  );
}

import { styleText } from 'node:util';

export const say = {
  step: (title: string): void => console.log(`\n${process.stdout.isTTY ? styleText('bold', title) : title}`),
  note: (...lines: string[]): void => console.log(lines.map((line) => `  ${line}`).join('\n')),
};

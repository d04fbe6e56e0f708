import { action } from '@tokenward/sdk';

interface Input {
  /** Who to greet. @minLength 1 @maxLength 80 */
  name: string;
}

interface Greeting {
  message: string;
}

export const run = action(
  { effect: 'read_only', description: 'Greet a person by name.' },
  async ({ name }: Input): Promise<Greeting> => ({ message: `Hello, ${name}!` }),
);

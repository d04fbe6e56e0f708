import type { Action } from '@tokenward/api';
import { Exit, printJson, toJson } from '../terminal.js';
import { type Api, readAssistant, W } from './api.js';
import { type ClientOptions, signedIn } from './login.js';
import { list, printItems, show } from './output.js';

const COLUMNS = {
  ASSISTANT: ({ assistant }: Action) => assistant,
  ACTION: ({ id }: Action) => id,
  EFFECT: ({ effect }: Action) => effect,
  DESCRIPTION: ({ description }: Action) => description.split('\n')[0],
};

export async function listActions(assistant: string | undefined, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  if (assistant === undefined)
    return list(options, (query) => api.GET(`${W}/actions`, { params: { path, query } }), COLUMNS);
  const { actions } = await readAssistant(api, path, assistant);
  if (options.json) printJson({ items: actions, next_cursor: null });
  else printItems(actions, COLUMNS);
}

export async function findAction(
  api: Api,
  path: { workspace: string },
  assistant: string,
  id: string,
): Promise<Action> {
  const action = (await readAssistant(api, path, assistant)).actions.find((one) => one.id === id);
  if (!action) throw new Exit(1, `There is no Action ${assistant}/${id} that you may call.`);
  return action;
}

export async function showAction(assistant: string, id: string, options: ClientOptions): Promise<void> {
  const { api, path } = signedIn(options);
  const action = await findAction(api, path, assistant, id);
  show(options, action, {
    Description: action.description.split('\n'),
    Effect: action.effect,
    Integrations: action.integrations,
    'Stored Inputs': action.stored_inputs,
    'May ask for': action.human_requests,
    Files: action.input_files,
    Input: toJson(action.input_schema, 2).split('\n'),
    Result: toJson(action.output_schema, 2).split('\n'),
  });
}

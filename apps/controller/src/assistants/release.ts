import type { ActionContract, Library } from '@tokenward/contracts';
import type { Admitted } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { Modes } from './policy.js';

/** An admitted package: one version of an Assistant, in one workspace. It never changes. */
export interface Release extends Admitted {
  workspace: string;
  digest: string;
  /** The id that it is installed under, which need not be its manifest's. */
  assistant: string;
  libraries: Library[];
  /** Set where it was looked up as the installed one. */
  modes?: Modes;
}

export type InstalledRelease = Release & { modes: Modes };

export const notInstalled = (id: string): Problem =>
  new Problem('not_found', `No Assistant ${id} is installed.`);

export function actionOf({ assistant, contract }: Release, id: string): ActionContract {
  const action = contract.actions.find((candidate) => candidate.id === id);
  if (!action) throw new Problem('not_found', `${assistant} has no Action ${id}.`);
  return action;
}

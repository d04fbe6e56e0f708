// An owner's word that a remote tool only reads. It belongs to the installation, and never to the package.
import { type ActionContract, asMarkedRead, remoteToolOf } from '@tokenward/contracts';
import { type Admitted, canonicalJson, quote } from '@tokenward/schemas';
import { Problem } from '@tokenward/service';
import type { Release } from './release.js';

type Version = Pick<Admitted, 'contract'>;

export const remoteTools = ({ contract }: Version): ActionContract[] => contract.actions.filter(remoteToolOf);

/** The ids of the Actions that are marked, in the contract's order. */
export const marksOf = (release: Version): string[] =>
  remoteTools(release).flatMap(({ id, effect }) => (effect === 'read_only' ? id : []));

export function withMarks(release: Release, marks: readonly string[]): Release {
  const marked = new Set(marks);
  const actions = release.contract.actions.map((action) =>
    marked.has(action.id) ? asMarkedRead(action) : action,
  );
  return { ...release, contract: { ...release.contract, actions } };
}

/** The remote tools of `next` that `installed` does not have in just that form. */
export function changedTools(installed: Version | undefined, next: Version): string[] {
  const formOf = (action: ActionContract): string => canonicalJson({ ...action, effect: undefined });
  const known = new Set(installed && remoteTools(installed).map(formOf));
  return remoteTools(next).flatMap((action) => (known.has(formOf(action)) ? [] : action.id));
}

/** A mark was given for one definition at one URL, and ends with any change of them. */
export function survivingMarks(installed: Version | undefined, next: Version): string[] {
  const [marked, changed] = [
    new Set(installed && marksOf(installed)),
    new Set(changedTools(installed, next)),
  ];
  return remoteTools(next).flatMap(({ id }) => (marked.has(id) && !changed.has(id) ? id : []));
}

/** The marks that `next` is installed with, and how they differ from those that it would have by itself or that were there. */
export function chooseMarks(installed: Version | undefined, next: Version, wanted?: string[]) {
  const tools = remoteTools(next).map(({ id }) => id);
  const stray = wanted?.find((id) => !tools.includes(id));
  if (stray !== undefined)
    throw new Problem(
      'invalid_request',
      `${quote(stray)} is no Action that calls a remote tool, so it cannot be marked.`,
      {
        pointer: '/marked_reads',
      },
    );
  const surviving = survivingMarks(installed, next);
  const all = wanted ? tools.filter((id) => wanted.includes(id)) : surviving;
  return {
    all,
    added: all.filter((id) => !surviving.includes(id)),
    removed: (installed ? marksOf(installed) : []).filter((id) => !all.includes(id)),
  };
}

/** Rules apply only to writes, so marking a tool as a read would silently lift a deny rule on it. */
export function requireUndenied(
  marks: string[],
  denials: { id: string; action: string | null; personal: boolean; maker_name: string }[],
): void {
  for (const { id, action, personal, maker_name } of denials) {
    const covered = marks.find((mark) => mark === (action ?? mark));
    if (covered)
      throw new Problem(
        'invalid_request',
        `${personal ? `A personal deny rule of ${maker_name}` : `The deny rule ${id}`} covers ${quote(covered)}, and no rule applies to a marked read, so no mark was changed. To mark it, delete that rule first.`,
        { pointer: '/marked_reads' },
      );
  }
}

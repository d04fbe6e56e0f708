import { posix } from 'node:path';
import {
  type Checked,
  CONTRACT_LIMITS,
  type Diagnostic,
  isLibraryFile,
  type ProjectFiles,
  type SourceLanguage,
} from '@tokenward/contracts';
import { ID_RULE, isId } from './formats.js';
import { formatOf } from './manifest.js';
import { packageFault } from './package-limits.js';
import { type Code, inReadingOrder, reporter } from './report.js';
import { quote } from './text.js';

export interface Layout {
  language: SourceLanguage;
  /** Sorted by id. */
  actions: { id: string; file: string }[];
}

export const ACTIONS_FOLDER = 'actions';

const LANGUAGE_OF: Partial<Record<string, SourceLanguage>> = { '.py': 'python', '.ts': 'typescript' };

/** What format 2 lets lie beside the Actions: helpers such as `__init__.py`, hidden files, tests, types, notes and data. */
const COMPANION = /^actions\/[_.]|\.(test|spec|d)\.ts$|\.(md|txt|json)$/;

/** From file names and the manifest's format: the language, and each Action's id and file. */
export function readLayout(files: ProjectFiles): Checked<Layout> {
  const diagnostics: Diagnostic[] = [];
  const layout = inspectLayout(files, diagnostics);
  return diagnostics.length === 0
    ? { ok: true, value: layout }
    : { ok: false, diagnostics: inReadingOrder(diagnostics) };
}

/** The files that are Actions, with a diagnostic for each that is not. */
export function inspectLayout(files: ProjectFiles, diagnostics: Diagnostic[]): Layout {
  const refuse = (file: string, code: Code, message: string): void =>
    reporter(diagnostics, () => ({ file, line: 1 }))([], code, message);
  const excess = packageFault(files);
  if (excess) diagnostics.push(excess);
  const paths = [...files.keys()].filter((path) => !isLibraryFile(path)).sort();
  const format = formatOf(files);
  const mostActions = CONTRACT_LIMITS[format].actions;
  const candidates = paths.filter(
    (path) => path.startsWith(`${ACTIONS_FOLDER}/`) && !(format === 2 && COMPANION.test(path)),
  );
  const count = (language: SourceLanguage): number =>
    candidates.filter((path) => languageOf(path) === language).length;
  const language = count('typescript') > count('python') ? 'typescript' : 'python';
  const mixed = `an Assistant uses one language, and this one's is ${language}; rewrite or remove this file`;

  const fileOf = new Map<string, string>();
  for (const file of candidates) {
    const { dir, name } = posix.parse(file);
    const id = name.replaceAll('_', '-');
    const twin = fileOf.get(id);
    if (dir !== ACTIONS_FOLDER) {
      refuse(
        file,
        'nested_action',
        'an Action is a file directly in actions/; move this one up, or to lib/ if it is shared code',
      );
    } else if (!languageOf(file)) {
      refuse(
        file,
        'not_an_action',
        'actions/ holds only .py or .ts files, one Action in each; move this one elsewhere',
      );
    } else if (languageOf(file) !== language) {
      refuse(file, 'mixed_languages', mixed);
    } else if (!isId(id)) {
      refuse(
        file,
        'invalid_action_id',
        `${quote(name)} gives no Action id (${ID_RULE}, with \`_\` read as a dash); rename the file, or move it to lib/ if it is not an Action`,
      );
    } else if (twin) {
      refuse(
        file,
        'duplicate_action',
        `${quote(twin)} already gives the id ${quote(id)}; rename one of them`,
      );
    } else {
      fileOf.set(id, file);
    }
  }

  if (candidates.length === 0) {
    refuse(
      ACTIONS_FOLDER,
      'action_count',
      'there is no Action; add one, such as actions/inspect_zone.py or actions/inspect-zone.ts',
    );
  } else if (fileOf.size > mostActions) {
    refuse(
      ACTIONS_FOLDER,
      'action_count',
      `there are ${fileOf.size} Actions; keep at most ${mostActions} in one Assistant`,
    );
  }
  for (const file of paths) {
    if (fileOf.size > 0 && file.startsWith('lib/') && (languageOf(file) ?? language) !== language)
      refuse(file, 'mixed_languages', mixed);
  }

  return {
    language,
    actions: [...fileOf].map(([id, file]) => ({ id, file })).sort((a, b) => (a.id < b.id ? -1 : 1)),
  };
}

function languageOf(path: string): SourceLanguage | undefined {
  return LANGUAGE_OF[posix.extname(path)];
}

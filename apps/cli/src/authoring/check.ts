import { canonicalJson } from '@tokenward/schemas';
import { printJson, style, tell } from '../terminal.js';
import { printDiagnostics } from './diagnostics.js';
import { type ProjectOptions, withProject } from './project.js';

export function check(dir: string, options: ProjectOptions): Promise<void> {
  return withProject(dir, options, async ({ manifest, contract, warnings, files }) => {
    printDiagnostics(warnings, 'warning', { dir, files });
    if (options.json)
      return process.stdout.isTTY ? printJson(contract) : console.log(canonicalJson(contract));
    const width = Math.max(...contract.actions.map(({ id }) => id.length));
    tell(
      `${style.green('✓')} ${manifest.shimpz.id} ${manifest.shimpz.version}`,
      ...contract.actions.map(
        ({ id, effect, description }) =>
          `  ${id.padEnd(width)}  ${style.dim(effect.padEnd(9))}  ${description}`,
      ),
    );
  });
}

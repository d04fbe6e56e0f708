// A `@default` is a comment, so it is gone once the Action runs. It is read from the source, as `check` reads it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import type TypeScript from 'typescript';
import { kindOf } from '../json.js';
import { ScriptError } from './script.js';

type Type = TypeScript.Type;

const DEFAULT_TAG =
  /\/\*\*(?:(?!\*\/)[^])*?(?<![^\s*])@default(?:Value)?[ \t]+(.*?)\s*(?:\s@[A-Za-z]|\*\/|$)/m;

/** By folder. Nothing for a project with no `@default`, which then needs no compiler. */
const projects = new Map<string, Project | undefined>();

/** The input as Team gives it to the Action with this description in the current folder. */
export function withDefaults(description: string, input: unknown): unknown {
  const root = process.cwd();
  if (!projects.has(root)) {
    const hasDefaults = ['actions', 'lib']
      .flatMap(sourcesIn)
      .some((file) => DEFAULT_TAG.test(readFileSync(file, 'utf8')));
    projects.set(root, hasDefaults ? new Project(loadCompiler(root), sourcesIn('actions')) : undefined);
  }
  return projects.get(root)?.fill(description, input) ?? input;
}

function sourcesIn(folder: string): string[] {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return paths
    .filter((path) => path.endsWith('.ts') && !/(^|[/\\])\./.test(path))
    .map((path) => resolve(folder, path));
}

function loadCompiler(root: string): typeof TypeScript {
  try {
    const ts = createRequire(join(root, 'package.json'))('typescript') as typeof TypeScript;
    if ('createProgram' in ts) return ts;
  } catch {
    // One that is absent and one with no API are mended alike.
  }
  throw new ScriptError(
    'The kit reads each @default with TypeScript. Run `npm install --save-dev typescript@6`.',
  );
}

/** Most libraries are left unread, as some have megabytes of types. Only through a generic can one pass on a `@default`. */
function createProgram(ts: typeof TypeScript, files: string[]): TypeScript.Program {
  const options = { lib: ['lib.es5.d.ts'], module: ts.ModuleKind.Preserve, strict: true, types: [] };
  const isNeeded = (
    { text, parent }: TypeScript.StringLiteralLike,
    source: TypeScript.SourceFile,
  ): boolean => {
    if (text.startsWith('.') || isLibrary(source) || !ts.isImportDeclaration(parent)) return true;
    const names = parent.importClause?.getText(source).match(/\w+/g) ?? [];
    return names.some((name) => new RegExp(`\\b${name}[.\\w]*<`).test(source.text));
  };
  const host = ts.createCompilerHost(options, true);
  host.resolveModuleNameLiterals = (names, from, _, __, source) =>
    names.map((name) =>
      isNeeded(name, source)
        ? ts.resolveModuleName(name.text, from, options, host)
        : { resolvedModule: undefined },
    );
  return ts.createProgram(files, options, host);
}

class Project {
  readonly #checker: TypeScript.TypeChecker;
  readonly #handlers: { description: string; handler: TypeScript.Expression }[] = [];

  constructor(
    private readonly ts: typeof TypeScript,
    files: string[],
  ) {
    const program = createProgram(ts, files);
    this.#checker = program.getTypeChecker();
    for (const file of files) program.getSourceFile(file)?.forEachChild((node) => this.#findHandler(node));
  }

  fill(description: string, input: unknown): unknown {
    const [found, other] = this.#handlers.filter((each) => each.description === description);
    if (other)
      throw new ScriptError(
        `The kit finds an Action's defaults by its description, and two have "${description}"`,
      );
    const parameter =
      found && this.#checker.getTypeAtLocation(found.handler).getCallSignatures()[0]?.parameters[0];
    return parameter ? this.#fill(this.#checker.getTypeOfSymbol(parameter), input, []) : input;
  }

  /** `check` requires the description to be a literal within the call of `action`, which is in no function. */
  #findHandler(node: TypeScript.Node): void {
    const { ts } = this;
    const [declared, handler] = ts.isCallExpression(node) ? node.arguments : [];
    const description = declared && this.#descriptionIn(declared);
    if (description && handler) this.#handlers.push({ description, handler });
    else if (!ts.isFunctionLike(node)) node.forEachChild((child) => this.#findHandler(child));
  }

  #descriptionIn(node: TypeScript.Node): string | undefined {
    const { ts } = this;
    if (!ts.isPropertyAssignment(node)) return node.forEachChild((child) => this.#descriptionIn(child));
    const isDescription = /^\W?description\W?$/.test(node.name.getText());
    return isDescription && ts.isStringLiteralLike(node.initializer) ? node.initializer.text : undefined;
  }

  /** `within` holds the members whose defaults are being filled in: a recursive one would otherwise never end. */
  #fill(wanted: Type, value: unknown, within: TypeScript.Symbol[]): unknown {
    const type = optionsOf(wanted).find((option, _, all) => all.length === 1 || this.#fits(option, value));
    if (!type) return value;
    const fillAt = (key: string | number, part: unknown): unknown => {
      const inner = this.#typeAt(type, key);
      return inner ? this.#fill(inner, part, within) : part;
    };
    if (Array.isArray(value)) return value.map((item, index) => fillAt(index, item));
    if (!isPlain(value)) return value;
    const members = definedIn(value).map(([name, member]) => [name, fillAt(name, member)]);
    for (const member of type.getProperties()) {
      const given =
        within.includes(member) || value[member.name] !== undefined ? undefined : this.#defaultOf(member);
      if (given !== undefined)
        members.push([
          member.name,
          this.#fill(this.#checker.getTypeOfSymbol(member), given, [...within, member]),
        ]);
    }
    return Object.fromEntries(members);
  }

  /** Enough to tell the options of a union apart. Bounds are left aside. */
  #fits(type: Type, value: unknown): boolean {
    const { Any, Unknown, Object: AnObject } = this.ts.TypeFlags;
    const checker = this.#checker;
    if (type.isUnion()) return type.types.some((option) => this.#fits(option, value));
    if (type.flags & (Any | Unknown)) return true;
    if (type.isLiteral()) return type.value === value;
    const parts = type.isIntersection() ? type.types : [type];
    const scalar = parts.find(({ flags }) => !(flags & AnObject));
    if (scalar) return [typeof value, String(value)].includes(checker.typeToString(scalar));
    if (checker.isArrayLikeType(type) ? !Array.isArray(value) : !isPlain(value)) return false;
    const members = definedIn(value as object);
    const required = Array.isArray(value)
      ? []
      : type.getProperties().filter(({ flags }) => !(flags & this.ts.SymbolFlags.Optional));
    return (
      required.every(({ name }) => members.some(([given]) => given === name)) &&
      members.every(([name, member]) => {
        const inner = this.#typeAt(type, name);
        return inner !== undefined && this.#fits(inner, member);
      })
    );
  }

  #typeAt(type: Type, key: string | number): Type | undefined {
    const member = type.getProperty(String(key));
    return member
      ? this.#checker.getTypeOfSymbol(member)
      : (type.getStringIndexType() ?? type.getNumberIndexType());
  }

  #defaultOf(member: TypeScript.Symbol): unknown {
    const written = this.#tagOn(member)?.replace(/^`(.*)`$/, '$1');
    if (written === undefined) return undefined;
    const choice = optionsOf(this.#checker.getTypeOfSymbol(member))
      .filter((option) => option.isLiteral())
      .find((option) => option.value === written || option.getSymbol()?.name === written.split('.').at(-1));
    if (choice) return choice.value;
    try {
      return runInNewContext(`(${written})`);
    } catch {
      // One word needs no quotes.
      return written;
    }
  }

  /** On a member, or else on the alias that names its type. */
  #tagOn({ declarations = [] }: TypeScript.Symbol): string | undefined {
    const { ts } = this;
    for (const node of declarations.filter((each) => !isLibrary(each.getSourceFile()))) {
      // TypeScript's own reader skips a comment that shares a line with a brace.
      const tag = DEFAULT_TAG.exec(node.getFullText().slice(0, node.getLeadingTriviaWidth()))?.[1];
      if (tag) return tag;
      const { type } = node as Partial<TypeScript.TypeAliasDeclaration>;
      const named = type && ts.isTypeReferenceNode(type) && this.#checker.getSymbolAtLocation(type.typeName);
      if (named)
        return this.#tagOn(
          named.flags & ts.SymbolFlags.Alias ? this.#checker.getAliasedSymbol(named) : named,
        );
    }
    return undefined;
  }
}

const isLibrary = ({ fileName }: TypeScript.SourceFile) => fileName.includes('/node_modules/');

const optionsOf = (type: Type): Type[] => (type.isUnion() ? type.types : [type]);

const definedIn = (value: object) => Object.entries(value).filter(([, member]) => member !== undefined);

/** An `Upload` is not. Another realm's object is. */
function isPlain(value: unknown): value is Record<string, unknown> {
  return (
    kindOf(value) === 'Object' && !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype)
  );
}

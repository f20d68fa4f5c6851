// A YAML file as plain data in which every scalar is text, with a way back from any part of it to its line.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { DeskhandError, messageOf } from '../base/errors.ts';

export const flowLimits = {
  fileBytes: 2 ** 20,
  nesting: 32,
  /** Values in a file, once its aliases are expanded. */
  values: 100_000,
  /** Steps in a flow, with those of its fragments. */
  steps: 10_000,
  fragmentDepth: 16,
  /** Steps below steps, through all fragments. */
  stepDepth: 30,
} as const;

export type Path = (string | number)[];
export type Place = { file: string; line: number; path: Path };
/** Steps that came without a file have no `text`. */
export type Source = { file: string; text?: string; data: unknown; placeOf(path: Path): Place };

/** All that is wrong with some flows. Each problem is one line: `file:line: what, and the fix`. */
export class InvalidFlow extends DeskhandError {
  readonly problems: string[];

  constructor(problems: string[]) {
    const distinct = [...new Set(problems)];
    super('usage', distinct.join('\n'));
    this.problems = distinct;
  }
}

export function problemsOf(error: unknown): string[] {
  return error instanceof InvalidFlow ? error.problems : [messageOf(error)];
}

export function problemAt({ file, line }: Pick<Place, 'file' | 'line'>, message: string): string {
  return `${file}:${line}: ${message}`;
}

const ownWords: Record<string, string> = {
  MULTIPLE_DOCS: 'A file holds one flow. Move what follows --- to a file of its own.',
  TAB_AS_INDENT: 'YAML cannot be indented with tabs. Use spaces.',
  DUPLICATE_KEY: 'This key is given twice. Remove one, or start a new step with "- ".',
  TAG_RESOLVE_FAILED: 'YAML reads a value that starts with ! as a tag. Put it in quotes.',
  RESOURCE_EXHAUSTION: `This is nested more than ${flowLimits.nesting} deep. Use fewer levels, or move some steps into a fragment.`,
};

function hintFor(line: string): string {
  if (line.startsWith('```')) return 'Remove the ``` lines, which belong to Markdown.';
  if (line.includes('\u00a0'))
    return 'This line has a no-break space, as text from a web page may. Replace it with a plain space.';
  if (/(^|[^"'])\$\{/.test(line)) return `Within { } or [ ], put a value that holds \${…} in quotes.`;
  if (/"[^"]*\\/.test(line)) return "A backslash is plain text only within 'single quotes'.";
  return 'Check the indentation, and put text that holds : # , [ ] { } or * in quotes.';
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === part) : undefined;
    node = isSeq(node) ? node.items[Number(part)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/** Aliases share their data, so a small file can stand for a huge or an endless one. */
function excessOf(data: unknown): string | undefined {
  const waiting = [{ value: data, depth: 0 }];
  for (const { value, depth } of waiting) {
    if (depth > flowLimits.nesting) return ownWords.RESOURCE_EXHAUSTION;
    if (waiting.length > flowLimits.values)
      return `With its aliases expanded, this has more than ${flowLimits.values} values. Split it into smaller files.`;
    if (typeof value !== 'object' || value === null) continue;
    if (Object.hasOwn(value, '__proto__')) return '__proto__ cannot be a key. Choose another name.';
    for (const child of Object.values(value)) waiting.push({ value: child, depth: depth + 1 });
  }
  return undefined;
}

export function parseSource(text: string, file: string, addedLines = 0): Source {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false, stringKeys: true });
  const lineAt = (offset: number): number => Math.max(lineCounter.linePos(offset).line - addedLines, 1);
  const refuse = (offset: number, message: string): never => {
    throw new InvalidFlow([problemAt({ file, line: lineAt(offset) }, message)]);
  };
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const line = text.split('\n')[lineAt(fault.pos[0]) + addedLines - 1] ?? '';
    refuse(fault.pos[0], ownWords[fault.code] ?? `${fault.message}. ${hintFor(line)}`);
  }
  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: 1000 });
  } catch (error) {
    visit(document, {
      Alias(_key, alias) {
        if (!alias.resolve(document))
          refuse(alias.range?.[0] ?? 0, `No anchor is named ${alias.source}. Put text that starts with * in quotes.`);
      },
    });
    refuse(0, `${messageOf(error)}. Use a fragment in place of so many aliases.`);
  }
  const excess = excessOf(data);
  if (excess) refuse(0, excess);
  return { file, text, data, placeOf: (path) => ({ file, line: lineAt(offsetOf(document, path)), path }) };
}

// One flow file's text, as steps that remember where they were written. It reads no other file.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { explainFlowIssues, withoutStockWords } from './explain.ts';
import { flowSchema, type WrittenStep } from './schema.ts';
import { InvalidFlow, parseSource, type Path, type Place, type Source } from './source.ts';
import type { Instruction } from './step-kinds.ts';

/** `bodies` are the steps below it, by their key. `fragment` is there for `use`, once the flow is loaded. */
export type Step = Instruction & { place: Place; doubt?: string; bodies?: Record<string, Step[]>; fragment?: Flow };

export const sections = ['before', 'steps', 'recover', 'after', 'whenever'] as const;
export type Section = (typeof sections)[number];

export type Flow = Record<Section, Step[]> & {
  file: string;
  name: string;
  vars: Record<string, string>;
  /** Once it is loaded: the variables whose value from outside reaches a step. */
  usedVars: string[];
  secrets: string[];
  /** `from` is a path on this machine, and `to` one in the desktop's home. */
  files: { from: string; to: string; place: Place }[];
  keep: string[];
  outputs: string[];
  needs: Record<string, string[]>;
  otherDialogs?: 'stop' | 'ignore';
  /** It was found in a folder, so it is skipped where it cannot run. One that was named fails. */
  maySkip?: boolean;
  /** What it is known to lack before any desktop starts. */
  lacks?: string;
  source: Source;
};

/** Paths are relative to the file in which they are written. */
export function beside(file: string, path: string): string {
  const slashed = path.replaceAll('\\', '/');
  return isAbsolute(slashed) ? slashed : join(dirname(file), slashed);
}

function placed(list: WrittenStep[][], path: Path, source: Source): Step[] {
  return list.flatMap((item, index) =>
    item.map(({ at = [], bodies, ...step }) => {
      const own = [...path, index, ...at];
      const below = Object.entries(bodies ?? {}).map(
        ([key, body]) => [key, placed(body, [...own, key], source)] as const,
      );
      return { ...step, place: source.placeOf(own), ...(bodies && { bodies: Object.fromEntries(below) }) };
    }),
  );
}

/** `addedLines` at the start of the text are not its author's, and do not count in messages. */
export function parseFlow(text: string, file: string, addedLines = 0): Flow {
  return flowOf(parseSource(text, file, addedLines));
}

export function flowOf(source: Source): Flow {
  const { file } = source;
  const parsed = flowSchema.safeParse(source.data, { error: withoutStockWords });
  if (!parsed.success) throw new InvalidFlow(explainFlowIssues(parsed.error.issues, source));
  const {
    name = basename(file).replace(/\.ya?ml$/i, ''),
    vars = {},
    secrets = [],
    files = {},
    keep = [],
    outputs = [],
    needs = {},
  } = parsed.data;
  const stepsOf = (section: Section): Step[] => placed(parsed.data[section] ?? [], [section], source);
  return {
    file,
    name,
    vars: Object.fromEntries(Object.entries(vars).map(([key, value]) => [key.normalize('NFC'), value])),
    usedVars: [],
    secrets,
    files: Object.entries(files).map(([to, from]) => ({
      to,
      from: beside(file, from),
      place: source.placeOf(['files', to]),
    })),
    keep,
    outputs,
    needs,
    otherDialogs: parsed.data.otherDialogs,
    whenever: stepsOf('whenever'),
    recover: stepsOf('recover'),
    before: stepsOf('before'),
    steps: stepsOf('steps'),
    after: stepsOf('after'),
    source,
  };
}

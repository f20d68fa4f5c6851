// Puts the schema's complaints into words that name a line and a fix.
import { z } from 'zod';
import { didYouMean } from '../base/suggest.ts';
import { quote } from '../base/text.ts';
import { type Path, problemAt, type Source } from './source.ts';

type Issue = z.core.$ZodIssue;

/** The keys that a mapping has, by the list of those that it was wrongly given. */
const knownKeys = new WeakMap<string[], string[]>();

/** An error map for `safeParse`. An issue then has a message only where the schema has words of its own. */
export const withoutStockWords: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject)
    knownKeys.set(issue.keys, Object.keys(issue.inst.shape));
  return ['invalid_union', 'invalid_value', 'invalid_type', 'too_small'].includes(issue.code) ? '' : undefined;
};

const isWrongShape = (issue: Issue): boolean =>
  issue.path.length === 0 &&
  (issue.code === 'invalid_type' ||
    (issue.code === 'invalid_union' && issue.errors.every((branch) => branch.some(isWrongShape))));

const shapes: Record<string, string> = {
  object: 'a mapping of keys and values',
  record: 'a mapping of names and values',
  array: 'a list',
  string: 'text',
};

function valueAt(data: unknown, path: Path): unknown {
  return path.reduce(
    (value, part) => (typeof value === 'object' && value ? Reflect.get(value, part) : undefined),
    data,
  );
}

function explain(issue: Issue, source: Source, above: Path): string[] {
  const path = [...above, ...issue.path.filter((part) => typeof part !== 'symbol')];
  const key = path.at(-1);
  const subject = key === undefined ? 'A flow' : typeof key === 'string' ? key : `Item ${key + 1} of ${path.at(-2)}`;
  const say = (message: string, at = path): string => problemAt(source.placeOf(at), message);
  const value = valueAt(source.data, path);
  if (value === undefined) return [say(`${subject} is missing. Add it.`)];
  if (issue.code === 'unrecognized_keys') {
    const known = knownKeys.get(issue.keys) ?? [];
    return issue.keys.map((each) => {
      const hint =
        valueAt(value, [each]) === null
          ? ' If it is part of a text with a comma, put that in quotes.'
          : didYouMean(each, known);
      return say(`Unknown key ${quote(each)}.${hint}`, [...path, each]);
    });
  }
  if (issue.message) return [say(`${subject} ${issue.message}.`)];
  if (issue.code === 'invalid_union') {
    // Of the short and the full form, the one with the value's shape is the one that was meant.
    const meant = issue.errors.find((branch) => !branch.some(isWrongShape)) ?? issue.errors[0] ?? [];
    return meant.flatMap((each) => explain(each, source, path));
  }
  if (issue.code === 'invalid_value') {
    const word = typeof value === 'string' ? value : JSON.stringify(value);
    return [say(`Unknown ${subject} ${quote(word)}.${didYouMean(word, issue.values.map(String))}`)];
  }
  if (issue.code !== 'invalid_type') return [say(`${subject} is empty. Give at least one item.`)];
  return [
    say(
      `${subject} must be ${shapes[issue.expected] ?? issue.expected}${key === undefined ? ', such as steps: […]' : ''}.`,
    ),
  ];
}

export function explainFlowIssues(issues: Issue[], source: Source): string[] {
  return issues.flatMap((issue) => explain(issue, source, []));
}

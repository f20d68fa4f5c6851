// A recording while it is being understood: its steps, what is added around each, and its variables.
import { isScalar, parseDocument, visit } from 'yaml';
import { tidy } from '../../../base/text.ts';
import type { ControlFacts } from '../../../protocol/context.ts';
import type { ShownText } from '../../../protocol/shown.ts';
import { isControl } from '../moves.ts';
import type { RecordedStep, Recording } from '../recorded-step.ts';
import { withVariables } from '../with-variables.ts';

/** A text that has its variables in it already. */
export class Written {
  readonly template: string;

  constructor(template: string) {
    this.template = template;
  }
}

export const variable = (name: string): Written => new Written(`\${${name}}`);
export const literally = (text: string): string => text.replaceAll('${', () => '$${');

export type Noted = RecordedStep & { commits?: boolean };

export type Item = Noted & {
  /** The steps that come just before it and just after it. */
  ahead: Noted[];
  behind: Noted[];
  /** The variables whose values it enters, and those that name its target. */
  enters: string[];
  aimsBy: string[];
};

export const doubt = (step: Noted, text: string): void => void (step.doubts = [...(step.doubts ?? []), text]);
export const review = (step: Noted, text: string): void => void (step.reviews = [...(step.reviews ?? []), text]);

/** A step's arguments, if they are a mapping. */
export const fieldsOf = ({ args }: RecordedStep): Record<string, unknown> =>
  typeof args === 'object' && args !== null && !Array.isArray(args) && !(args instanceof Written)
    ? (args as Record<string, unknown>)
    : {};

/** What a step's target names. For keys, that is what had the focus. */
export function controlOf({ scene }: RecordedStep): ControlFacts | undefined {
  const pointed = scene?.before.points[0];
  return pointed ? (isControl(pointed) ? pointed : undefined) : scene?.before.focus;
}

/** What shows before such a step is not yet the app. */
export const onlyOpens = (kind: string): boolean => kind === 'open' || kind === 'goto';

export const shownBefore = ({ scene }: RecordedStep): ShownText[] => scene?.before.shown ?? [];
export const shownAfter = ({ scene }: RecordedStep): ShownText[] => scene?.after.shown ?? [];

/** What shows after a step, and did not before it. */
export function shownAnew(step: RecordedStep): ShownText[] {
  const keyOf = ({ window, text }: ShownText): string => `${window} ${text}`;
  const earlier = Map.groupBy(shownBefore(step), keyOf);
  const stays = (now: ShownText): boolean => earlier.get(keyOf(now))?.some(({ ref }) => ref === now.ref) === true;
  const kept = new Set(shownAfter(step).filter(stays));
  for (const now of kept) earlier.get(keyOf(now))?.pop();
  return shownAfter(step).filter((now) => !kept.has(now) && !earlier.get(keyOf(now))?.pop());
}

export const wordsIn = (text: string): string[] => text.toLowerCase().match(/\p{L}+|\d+(?:[.,]\d+)*/gu) ?? [];

/** A shorter value turns up by chance. */
export const isTelling = (value: string): boolean => tidy(value).length > 2;

/** What checks ask for, beside their variables, is a part of the task. */
function wordsAskedBy(checks = ''): string[] {
  const words: string[] = [];
  visit(parseDocument(checks, { schema: 'failsafe' }), {
    Pair(_at, { key, value }) {
      if (isScalar(value) && /^(expect|equals|contains|file|text|value)$/.test(String(key)))
        words.push(...wordsIn(String(value.value).replaceAll(/\$\{[^}]*\}/g, ' ')));
    },
  });
  return words;
}

export class Plan {
  readonly items: Item[];
  /** The variables that come from outside, without empty ones. */
  readonly given: Record<string, string>;
  readonly isTaught: boolean;
  /** Whether steps that read or work out a value can be added. */
  readonly addsSteps: boolean;
  /** Steps that work out other forms of given values. They come first, so that a bad value stops a row before any input. */
  readonly opening: Noted[] = [];
  /** The given variables with which an address starts. */
  readonly servers: string[] = [];
  /** For each variable that a step sets, the given ones that it is made of or found by. */
  readonly #sources = new Map<string, string[]>();
  readonly #names: Set<string>;
  readonly #task: Set<string>;

  constructor(
    steps: RecordedStep[],
    { name, vars = {}, isTaught = false, checks }: Omit<Recording, 'steps'>,
    { addsSteps = true } = {},
  ) {
    this.addsSteps = addsSteps;
    this.items = steps.map((step) => ({ ...step, ahead: [], behind: [], enters: [], aimsBy: [] }));
    this.given = Object.fromEntries(Object.entries(vars).filter(([, value]) => value.trim() !== ''));
    this.isTaught = isTaught;
    this.#names = new Set([...Object.keys(vars), ...steps.flatMap(({ secret }) => secret ?? [])]);
    // A task has the row's values in it, and those are no constants.
    const said = Object.entries(this.given).filter(([, value]) => isTelling(value) && name.includes(value));
    const rest = withVariables(name, Object.fromEntries(said)).replaceAll(/\$?\$\{[^}]*\}/g, ' ');
    const unsaid = Object.values(this.given).filter((value) => !said.some(([, each]) => each === value));
    const counts = Map.groupBy(unsaid.flatMap(wordsIn), (word) => word);
    this.#task = new Set([...wordsIn(rest).filter((word) => !counts.get(word)?.pop()), ...wordsAskedBy(checks?.text)]);
  }

  /** The place of the first step that enters a variable or aims by one, among those explained so far. -1 if there is none. */
  get firstUse(): number {
    return this.items.findIndex(({ enters, aimsBy }) => enters.length + aimsBy.length > 0);
  }

  get hasVariables(): boolean {
    return Object.keys(this.given).length > 0;
  }

  /** Whether the task says it, in words that are the same for every row. */
  isInTask(text: string): boolean {
    return wordsIn(text.replaceAll(/~\/(files\/)?|\.\p{L}{2,4}$/gu, ' ')).every((word) =>
      [word, word.replace(/(?<=\p{L}{3})s$/u, ''), `${word}s`].some((each) => this.#task.has(each)),
    );
  }

  /** A name for a new variable, which is made of `sources`. */
  declare(wanted: string, sources: string[] = []): string {
    const stem = wordsIn(wanted)
      .slice(0, 4)
      .join('_')
      .replaceAll(/[.,]/g, '_')
      .replace(/^(?!\p{L})/u, 'value_')
      .replace(/_$/, '');
    let name = stem;
    for (let number = 2; this.#names.has(name); number++) name = `${stem}_${number}`;
    this.#names.add(name);
    this.#sources.set(
      name,
      sources.flatMap((each) => this.rootsOf(each)),
    );
    return name;
  }

  rootsOf(name: string): string[] {
    return this.#sources.get(name) ?? [name];
  }
}

/** A variable's name within an expression. */
export const inExpression = (name: string): string =>
  /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !/^(and|or|in|true|false|null|function)$/.test(name) ? name : `\`${name}\``;

// Recognises the value of a given variable, as it is or in another form.
import { tidy } from '../../../base/text.ts';
import type { ShownText } from '../../../protocol/shown.ts';
import { matches } from '../../../protocol/targets.ts';
import { withVariables } from '../with-variables.ts';
import { formOf } from './forms.ts';
import { doubt, inExpression, isTelling, type Noted, type Plan, wordsIn, Written } from './plan.ts';

/** Whether a caption and a variable's name mean the same, as `Unit price` and `price` do. */
export function isNamedAlike(caption: string | undefined, name: string): boolean {
  const own = wordsIn(caption ?? '');
  return wordsIn(name).some((word) =>
    own.some(
      (other) =>
        word === other ||
        (Math.min(word.length, other.length) > 3 && (other.startsWith(word) || word.startsWith(other))),
    ),
  );
}

export class Given {
  readonly #plan: Plan;
  readonly #derived = new Map<string, string>();

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  /** The variables that have this value. Only if none has it exactly do other forms count. */
  holdersOf(text: string, { exactly = false } = {}): string[] {
    const all = Object.entries(this.#plan.given);
    const same = all.filter(([, value]) => tidy(value) === tidy(text));
    return (
      same.length > 0 || exactly || !this.#plan.addsSteps ? same : all.filter(([, value]) => formOf(value.trim(), text))
    ).map(([name]) => name);
  }

  /** The variable whose value is a part of this text, as in `Order 1001`. It is `isShared` if others among `around` have the same words around theirs. */
  partOf(text: string, around: ShownText[]): { name: string; written: Written; isShared: boolean } | undefined {
    const [name, value] =
      Object.entries(this.#plan.given).find(
        ([, each]) => isTelling(each) && matches({ text: each, mode: 'words' }, text),
      ) ?? [];
    if (!name || !value) return undefined;
    const [start = '', end = ''] = tidy(text).split(tidy(value));
    const isAlike = ({ text: other }: ShownText): boolean =>
      other !== text && other.length > start.length + end.length && other.startsWith(start) && other.endsWith(end);
    const hasWords = /[\p{L}\d]/u.test(start + end.replace(/^\.\w{2,4}$/, ''));
    return {
      name,
      written: new Written(withVariables(text, { [name]: value })),
      isShared: !hasWords || around.some(isAlike),
    };
  }

  /** The variable to write for a text at `step`, out of `holders`. `caption` is that of its field or its column. */
  choose(holders: string[], text: string, step: Noted, caption?: string): string {
    const alike = holders.filter((each) => isNamedAlike(caption, each));
    const [name = '', twin] = alike.length === 1 ? alike : holders;
    if (twin) doubt(step, `${name} and ${twin} had the same value, so this step may need the other one.`);
    const value = this.#plan.given[name]?.trim() ?? '';
    const form = tidy(value) === tidy(text) ? undefined : formOf(value, text);
    if (!form) return name;
    const expr = form.expr(inExpression(name));
    const known = this.#derived.get(expr);
    if (known) return known;
    const derived = this.#plan.declare(`${name} in app`, [name]);
    this.#derived.set(expr, derived);
    this.#plan.opening.push({
      kind: 'set',
      args: { [derived]: { expr } },
      doubts: form.doubt ? [`${form.doubt}.`] : [],
    });
    return derived;
  }
}

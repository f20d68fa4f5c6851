// Recognises the value of a given variable, as it is or in another form.
import { tidy } from '../../../base/text.ts';
import { formOf } from './forms.ts';
import { doubt, inExpression, type Noted, type Plan, wordsIn } from './plan.ts';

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

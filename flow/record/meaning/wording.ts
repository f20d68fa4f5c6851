// Tells the lasting words of a message or a title from those that belong to one record.
import { parseTemplate } from '../../../base/template.ts';
import { escapeRegExp, tidy } from '../../../base/text.ts';
import { withVariables } from '../with-variables.ts';
import { isFigure } from './forms.ts';
import { figures } from './pieces.ts';
import {
  controlOf,
  fieldsOf,
  isTelling,
  literally,
  type Plan,
  shownAfter,
  shownBefore,
  variable,
  Written,
} from './plan.ts';

/** A run of lasting words, with at most one variable in it. `gap` is the pattern for what was cut before it. */
type Run = { text: string; pattern: string; hasVariable: boolean; gap: string };

/** A count of one changes the word after it too. */
const numbers = new RegExp(`(\\b1 \\p{L}+(?:\\(s\\))?|${figures.source})`, 'u');
const anyWords = '.*';

/** A count of none is no success. */
function gapFor(cut: string): string {
  if (/^1 \p{L}/u.test(cut)) return String.raw`[1-9]\S* \S+`;
  if (/^[1-9]\d*$/.test(cut)) return String.raw`\S*[1-9]\S*`;
  return /^\S*\d\S*$/.test(cut) ? String.raw`\S*\d\S*` : anyWords;
}

export class Wording {
  /** The variables that an app shows just as they are given. */
  readonly #names: Record<string, string>;
  /** Whatever else belongs to the record: other values, its row's cells, and what its fields held. */
  readonly #data: string[];
  readonly #given: Record<string, string>;

  constructor({ items, given }: Plan) {
    this.#names = Object.fromEntries(Object.entries(given).filter(([, value]) => isTelling(value) && !isFigure(value)));
    this.#given = Object.fromEntries(Object.entries(given).filter(([, value]) => isTelling(value)));
    const values = new Set(Object.values(given).map(tidy));
    const shown = items
      .flatMap((item) => [shownBefore(item), shownAfter(item)])
      .flatMap((texts) => {
        const rows = new Set(
          texts.filter(({ text, editable }) => values.has(tidy(text)) && !editable).map(({ row }) => row),
        );
        const isData = ({ text, role, row, editable, inList, left }: (typeof texts)[number]): boolean =>
          role !== 'button' &&
          !text.endsWith(':') &&
          text.length < 60 &&
          Boolean(editable ?? (left?.endsWith(':') || (inList && rows.has(row))));
        return values.size > 0 ? texts.filter(isData).map(({ text }) => text) : [];
      });
    const clicked = items
      .filter(({ aimsBy }) => aimsBy.length > 0)
      .flatMap((item) =>
        shownBefore(item)
          .filter(({ row, role }) => row === controlOf(item)?.inRow?.row && role !== 'button')
          .map(({ text }) => text),
      );
    const names = [...values].flatMap((value) => value.match(/\p{Lu}\p{L}{2,}/gu) ?? []);
    const chosen = items.flatMap((item) => (item.kind === 'select' && fieldsOf(item).option) || []);
    const others = [...shown, ...clicked, ...chosen.map((option) => (option as Written).template ?? '')].filter(
      isTelling,
    );
    this.#data = [...new Set([...values, ...names, ...others])];
  }

  /** The variable whose value is all of this text, or a part of it. */
  nameIn(text: string, among: string[]): string | undefined {
    return among.find(
      (name) =>
        this.#names[name] && withVariables(text, { [name]: this.#names[name] }).includes(variable(name).template),
    );
  }

  /** Between each two runs, something was cut. `name` is the one variable that stays. */
  #runsOf(text: string, name: string | undefined, cutsNumbers: boolean): Run[] {
    const own = name === undefined ? undefined : this.#names[name];
    const data = this.#data.filter((each) => each !== text && !(own && each.includes(own)));
    const marks = { ...Object.fromEntries(data.map((each, at) => [at, each])), ...(own && { own }) };
    let run: Run = { text: '', pattern: '', hasVariable: false, gap: '' };
    const runs = [run];
    const add = (more: string, pattern: string): void =>
      void Object.assign(run, { text: run.text + more, pattern: run.pattern + pattern });
    const cut = (words: string): void => {
      run = { text: '', pattern: '', hasVariable: false, gap: gapFor(words) };
      runs.push(run);
    };
    for (const piece of parseTemplate(withVariables(tidy(text), marks))) {
      if (typeof piece !== 'string' && piece.name === 'own') {
        add(variable(name ?? '').template, variable(name ?? '').template);
        run.hasVariable = true;
      } else if (typeof piece !== 'string') cut(data[Number(piece.name)] ?? '');
      else
        for (const [at, words] of (cutsNumbers ? piece.split(numbers) : [piece]).entries()) {
          if (at % 2 === 1) cut(words);
          else add(literally(words), escapeRegExp(words).replaceAll('\\/', '/'));
        }
    }
    return runs.map((each) => ({ ...each, text: each.text.trim() }));
  }

  /** The keys of a check that holds for this text, and for its like about another record. */
  checkOf(text: string, name?: string): Record<string, unknown> | undefined {
    const runs = this.#runsOf(text, name, true);
    const best = mainRun(runs);
    if (!best) return undefined;
    if (runs.length === 1) return { text: new Written(best.text), exact: true };
    const whole = runs.map(({ gap, pattern }) => gap + pattern).join('');
    // Words that were cut may be empty in another record, and take a space with them. They never deny the rest.
    const pattern = whole.replaceAll(/ ?\.\*(?: ?\.\*)*/g, (found) => (found.startsWith(' ') ? '( .*)?' : anyWords));
    const denial = whole.includes(anyWords) && !/\bnot\b/.test(text) ? String.raw`(?!.*\bnot\b)` : '';
    return { text: new Written(best.text), matches: new Written(`^${denial}${pattern}$`) };
  }

  /** A window is found by a part of its title too. */
  titleOf(title: string, { cutsNumbers = false } = {}): Written {
    const runs = this.#runsOf(title, this.nameIn(title, Object.keys(this.#names)), cutsNumbers);
    const best = runs.length > 1 ? mainRun(runs) : undefined;
    return best ? new Written(best.text.replaceAll(/^[\s:,)–—-]+|[\s:,(–—-]+$/g, '')) : this.wholeTitleOf(title);
  }

  wholeTitleOf(title: string): Written {
    return new Written(withVariables(title, this.#given));
  }
}

function mainRun(runs: Run[]): Run | undefined {
  const worded = runs.filter(({ text, hasVariable }) => hasVariable || /\p{L}{2}/u.test(text));
  return worded.sort((a, b) => Number(b.hasVariable) - Number(a.hasVariable) || b.text.length - a.text.length)[0];
}

// The values of a lesson that can become variables.
import { DeskhandError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import type { ControlFacts } from '../../protocol/context.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import { namePattern } from '../fields.ts';
import { isControl } from './moves.ts';
import type { RecordedStep } from './recorded-step.ts';

/** `caption` is that of its field, or the heading of its column. `name` is a suggestion. */
export type Offer = { name: string; value: string; caption?: string; origin: 'typed' | 'chosen' | 'row' };
type Found = Omit<Offer, 'name'>;

const maxOffers = 100;
const maxValueLength = 10_000;

const captionOf = (control?: ControlFacts): string | undefined =>
  control?.inRow?.column || control?.target.label || (control?.editable && control.target.name) || undefined;

/** Whatever is level counts as a row, so outside a list it is one only if the control has no name of its own. */
function inClickedRow({ scene }: RecordedStep): Found[] {
  const { points: [control] = [], shown = [] } = scene?.before ?? {};
  if (!isControl(control) || !control.inRow || control.inPopup) return [];
  const { row, inList, byKey } = control.inRow;
  if (!inList && !control.fragile && control.target.row === undefined) return [];
  return byKey.flatMap(({ key }) => {
    const cell = shown.find((each) => each.row === row && each.text === key);
    return cell?.role === 'button' || cell?.role === 'rowheader'
      ? []
      : [{ value: key, caption: cell?.column, origin: 'row' }];
  });
}

function enteredBy({ kind, args, secret, password, scene }: RecordedStep): Found[] {
  if (secret !== undefined || password) return [];
  const given = (typeof args === 'string' ? { text: args } : args) as Partial<Record<string, string>>;
  const caption = given.label ?? given.name ?? given.column;
  if (kind === 'fill') return [{ value: given.value ?? '', caption, origin: 'typed' }];
  if (kind === 'select') return [{ value: given.option ?? '', caption, origin: 'chosen' }];
  return kind === 'type' ? [{ value: given.text ?? '', caption: captionOf(scene?.before.focus), origin: 'typed' }] : [];
}

function nameFor({ caption = '', origin }: Found): string {
  const words =
    caption
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const name = words.slice(0, 4).join('_').slice(0, 40);
  return namePattern.test(name) ? name : { typed: 'text', chosen: 'option', row: 'row' }[origin];
}

/** Each value once, in the order of the lesson. */
export function offersIn(steps: RecordedStep[]): Offer[] {
  const offers = new Map<string, Offer>();
  const names = new Set(steps.map(({ secret }) => secret));
  for (const found of steps.flatMap((step) => [...inClickedRow(step), ...enteredBy(step)])) {
    const value = found.value.trim();
    // A declared secret shows as its name.
    const isHidden = value.includes(passwordMark) || value.includes('${');
    if (value === '' || value.length > maxValueLength || isHidden || offers.has(value)) continue;
    const stem = nameFor(found);
    let name = stem;
    for (let number = 2; names.has(name); number++) name = `${stem}_${number}`;
    names.add(name);
    offers.set(value, { ...found, value, name });
  }
  return [...offers.values()].slice(0, maxOffers);
}

/** The variables that a person has chosen, with their names as a flow spells them. */
export function checkedVariables(
  given: Record<string, string>,
  steps: RecordedStep[],
  holdsSecret: (value: string) => boolean,
): Record<string, string> {
  const vars = new Map<string, string>();
  for (const [written, value] of Object.entries(given)) {
    const name = written.trim().normalize('NFC');
    const refuse = (why: string): never => {
      throw new DeskhandError('bad_request', `The variable ${quote(name)} ${why}.`);
    };
    if (!namePattern.test(name))
      refuse('needs another name: start with a letter or _, and use only letters, digits, spaces, dots, hyphens and _');
    if (vars.has(name)) refuse('is given twice. Give each value a different name');
    if (steps.some(({ secret }) => secret === name)) refuse("has the name of one of the flow's secrets. Rename it");
    if (holdsSecret(value)) refuse('holds a secret, which must stay out of the flow. Leave it out');
    vars.set(name, value);
  }
  return Object.fromEntries(vars);
}

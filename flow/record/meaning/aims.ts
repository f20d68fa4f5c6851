// Names a step's target by the variable that picked it, and doubts one that goes by its place among records.
import { quote } from '../../../base/text.ts';
import type { RowFacts } from '../../../protocol/shown.ts';
import type { WrittenTarget } from '../../../protocol/targets.ts';
import { isTargetKey } from '../../rules.ts';
import { captionInRow, withoutFieldsOfForm } from './forms-in-rows.ts';
import type { Given } from './given.ts';
import {
  controlOf,
  doubt,
  fieldsOf,
  isTelling,
  type Item,
  literally,
  type Plan,
  shownBefore,
  variable,
  Written,
} from './plan.ts';
import type { Sources } from './sources.ts';
import type { Values } from './values.ts';

type Keyed = RowFacts['byKey'][number];
export type Aim = { target: Record<string, unknown>; name: string };

const aiming = new Set(['click', 'hover', 'check', 'uncheck', 'fill', 'select']);
const goesByPlace = ({ nth, at, image, css }: WrittenTarget): boolean => (nth ?? at ?? image ?? css) !== undefined;

/** Gives a step another target, and keeps its other arguments. */
function aimAnew(item: Item, target: Record<string, unknown>): void {
  const own = Object.entries(fieldsOf(item)).filter(([key]) => !isTargetKey(key));
  Object.assign(item, { args: { ...target, ...Object.fromEntries(own) }, fragile: undefined });
}

const byWords = ({ key, target }: Keyed): Record<string, unknown> => ({ ...target, row: new Written(literally(key)) });

export class Aims {
  readonly #plan: Plan;
  readonly #given: Given;
  readonly #sources: Sources;
  readonly #values: Values;

  constructor(plan: Plan, given: Given, sources: Sources, values: Values) {
    this.#plan = plan;
    this.#given = given;
    this.#sources = sources;
    this.#values = values;
  }

  explain(item: Item): void {
    const control = controlOf(item);
    if (
      item.kind === 'drag' &&
      item.scene?.before.points.some((point) => 'inRow' in point && point.inRow?.inList) &&
      this.#plan.hasVariables
    )
      doubt(item, 'This step drags within a list. Check that its start and end are right for every row.');
    if (!aiming.has(item.kind) || !control?.inRow || control.inPopup) return;
    const old = fieldsOf(item) as WrittenTarget;
    // A suggestion is its own name. As a row, any list that holds the value would do.
    if (item.isSuggestion) return;
    // Outside a list, whatever has a name of its own is only level with a value by chance.
    if (
      !control.inRow.inList &&
      !goesByPlace(old) &&
      (!old.within || old.within.role === 'dialog') &&
      !this.#hasNamesakes(item)
    )
      return;
    const row = withoutFieldsOfForm(item, control.inRow);
    const caption = goesByPlace(old) && !this.#isKeyed(item, row) && captionInRow(item, row, this.#plan);
    if (caption) return aimAnew(item, byWords(caption));
    const aim = this.inRow(item, row);
    if (!aim) return this.#doubtUnkeyed(item, row);
    aimAnew(item, aim.target);
    item.aimsBy = [aim.name];
    const isBranch = (other: Item): boolean =>
      other.aimsBy.some((name) => name !== aim.name) &&
      controlOf(other)?.expandable === true &&
      controlOf(other)?.inRow?.list === row.list;
    const [branch] = this.#plan.items.find(isBranch)?.aimsBy ?? [];
    if (branch)
      doubt(
        item,
        `This step finds ${aim.name} under any open branch. Use select on the tree, with the option "\${${branch}} > \${${aim.name}}".`,
      );
  }

  #isKeyed(item: Item, { byKey }: RowFacts): boolean {
    return byKey.some(({ key }) => this.#given.holdersOf(key).length > 0 || this.#given.partOf(key, shownBefore(item)));
  }

  /** As the only row that a search has left has none in view, a button that shows with a variable's value counts too. */
  #hasNamesakes(item: Item): boolean {
    const control = controlOf(item);
    const [first] = this.#plan.items.filter(({ scene }) => scene);
    return [item, first ?? item].some(
      (step) =>
        shownBefore(step).filter(({ text, role }) => role === control?.role && text === control.name).length > 1,
    );
  }

  /** The target that names a control by a variable whose value is in its row. */
  inRow(item: Item, { byKey, row }: RowFacts): Aim | undefined {
    const later = this.#plan.items.slice(this.#plan.items.indexOf(item));
    const cellOf = (key: string) => shownBefore(item).find((shown) => shown.row === row && shown.text === key);
    const isRewritten = (key: string): boolean =>
      this.#given.holdersOf(key).every((name) => this.#values.isEntered(name, later));
    // A value that is about to be entered may be in the row by chance, as the old value.
    const keyed = byKey
      .filter(({ key }) => this.#given.holdersOf(key).length > 0 && (isTelling(key) || !isRewritten(key)))
      .sort((a, b) => Number(isRewritten(a.key)) - Number(isRewritten(b.key)) || b.key.length - a.key.length);
    const [best, ...others] = keyed;
    if (!best) return this.#byPart(item, byKey) ?? this.#byRead(item, byKey);
    const nameOf = ({ key }: Keyed): string =>
      this.#given.choose(this.#given.holdersOf(key), key, item, cellOf(key)?.column);
    const name = nameOf(best);
    const { keyColumn, window, ...own } = best.target;
    const within = { row: variable(name), keyColumn, window };
    // Another record may share any one of its values.
    const known = shownBefore(item).filter(
      (shown) => shown.row === row && shown.text !== best.key && aiming.has(item.kind),
    );
    for (const { text, column } of known.filter(
      (shown) =>
        (others.some(({ key }) => key === shown.text) || isTelling(shown.text)) &&
        this.#given.holdersOf(shown.text, { exactly: true }).length > 0 &&
        !isRewritten(shown.text),
    ))
      if (!this.#plan.items.some(({ aimsBy }) => aimsBy.includes(name)))
        item.ahead.push({
          kind: 'expect',
          args: { text: variable(nameOf({ key: text, target: {} })), exact: true, ...within, column, anywhere: true },
        });
    return { target: { ...own, ...within }, name };
  }

  /** A cell such as `Order 1001`. Unless other rows have the same words around their values, those belong to this record. */
  #byPart(item: Item, byKey: Keyed[]): Aim | undefined {
    for (const { key, target } of byKey) {
      const part = this.#given.partOf(key, shownBefore(item));
      if (!part) continue;
      if (!part.isShared)
        doubt(
          item,
          `This step's row is ${quote(key)}, which holds more than ${part.name}. Check that the rest is the same for every row.`,
        );
      return { target: { ...target, row: part.written }, name: part.name };
    }
    return undefined;
  }

  #byRead(item: Item, byKey: Keyed[]): Aim | undefined {
    if (!this.#plan.hasVariables || byKey.some(({ key }) => isTelling(key) && this.#plan.isInTask(key)))
      return undefined;
    // A button's own words are no record's key, wherever else they showed.
    const { role, name: words } = controlOf(item) ?? {};
    for (const { key, target } of byKey.filter(
      (each) => isTelling(each.key) && !(role === 'button' && each.key === words),
    )) {
      const name = this.#sources.variableFor(key, item, { isKey: true });
      if (name) return { target: { ...target, row: variable(name) }, name };
    }
    return undefined;
  }

  #doubtUnkeyed(item: Item, { byKey, inList, inSheet, row }: RowFacts): void {
    const plan = this.#plan;
    const old = fieldsOf(item) as WrittenTarget;
    // A target has a selector because its own name is not its alone.
    const keys = byKey.filter(({ key }) => old.css === undefined || key !== controlOf(item)?.name);
    const told = keys.find(({ key }) => isTelling(key) && /\p{L}/u.test(key) && plan.isInTask(key));
    if (told && (goesByPlace(old) || (inList && !plan.isInTask(old.name ?? old.text ?? '?'))))
      aimAnew(item, byWords(told));
    if (told || (old.name && !inSheet && !goesByPlace(old) && /\p{L}/u.test(old.name) && plan.isInTask(old.name)))
      return;
    const at = plan.items.indexOf(item);
    const usedAt = plan.firstUse;
    const since = plan.items[usedAt];
    const texts = shownBefore(item).filter((shown) => shown.row === row);
    const isResult =
      since &&
      usedAt < at &&
      since.kind !== 'click' &&
      controlOf(since)?.window === controlOf(item)?.window &&
      texts.some(({ column }) => column);
    const next = plan.items[at + 1];
    const getsValue =
      [item, next].some(
        (step) => step && /^(fill|type)$/.test(step.kind) && (step === item || controlOf(step)?.inRow?.inList),
      ) && plan.hasVariables;
    const fix = 'Name its row by a variable, with row and column';
    if (goesByPlace(old) && (inList || (byKey.length > 0 && plan.hasVariables && item.kind === 'click')))
      doubt(item, `This step finds its target by its place among rows, so it may hit another record. ${fix}.`);
    else if (inList && getsValue && !(inSheet && plan.isInTask(old.name ?? '?')))
      doubt(item, `Every row would go into this same cell. ${fix}.`);
    else if (inList && isResult)
      doubt(item, `No variable names this row, so every replay looks for the same one. ${fix}.`);
  }
}

// Adds the checks by which a flow sees that the app has gone along: dialogs, the record that shows, and messages.
import { tidy } from '../../../base/text.ts';
import type { ShownText } from '../../../protocol/shown.ts';
import { withoutEnding } from '../../../protocol/targets.ts';
import { closedBy, confirms, isInSearch, openedBy } from './commits.ts';
import { isFigure } from './forms.ts';
import {
  controlOf,
  doubt,
  type Item,
  onlyOpens,
  type Plan,
  review,
  shownAfter,
  shownAnew,
  shownBefore,
  variable,
} from './plan.ts';
import type { Wording } from './wording.ts';

type Check = Record<string, unknown>;

const maxMessage = 300;

const isWords = ({ role, text, editable, inList, inPopup }: ShownText): boolean =>
  /^(text|status|alert|paragraph|heading)$/.test(role) && !editable && !inList && !inPopup && text.length <= maxMessage;

function windowOf(item: Item, { window }: ShownText): string | undefined {
  const windows = item.scene?.after.windows ?? [];
  const own = windows.find(({ id }) => id === window);
  return windows.length > 1 ? own?.title : undefined;
}

function dialogsClosed(item: Item): Check[] {
  const open = item.scene?.after.windows.filter(({ isDialog }) => isDialog) ?? [];
  return closedBy(item)
    .filter(({ isDialog, title }) => isDialog && !open.some((other) => other.title === title))
    .map(({ title }) => ({ role: 'dialog', ...(title ? { name: title, visible: false } : { count: open.length }) }));
}

export class Progress {
  readonly #plan: Plan;
  readonly #wording: Wording;

  constructor(plan: Plan, wording: Wording) {
    this.#plan = plan;
    this.#wording = wording;
  }

  addChecks(hasOwnChecks: boolean): void {
    const { items } = this.#plan;
    const commit = items.findIndex(({ commits }) => commits);
    let isConfirmed = hasOwnChecks;
    for (const [at, item] of items.entries()) {
      if (!item.scene || /^(open|hover|scroll|activate|tab)$/.test(item.kind)) continue;
      const mayConfirm = commit !== -1 && at >= commit;
      const said = this.#messageBox(item) ?? this.#record(item) ?? (mayConfirm ? this.#confirmation(item) : undefined);
      const closed = dialogsClosed(item);
      const ended =
        mayConfirm && closed.length === 0 && /^(click|key|menu)$/.test(item.kind) ? this.#formEnded(item) : [];
      const checks = [...closed, ...(said ? [said] : []), ...ended];
      // A message that is the same for every row may be the last row's.
      const isFresh =
        closed.length + ended.length + openedBy(item).length > 0 || JSON.stringify(said ?? '').includes('${');
      if (mayConfirm && checks.length > 0 && isFresh) isConfirmed = true;
      item.behind.push(...checks.map((args) => ({ kind: 'expect', args })));
    }
    this.#nameIdleDialogs();
    this.#doubtBlindSearches();
    const committing = items[commit];
    if (!committing || isConfirmed) return;
    for (const item of items.slice(commit).reverse()) {
      const args = this.#inList(item);
      if (args) return void item.behind.push({ kind: 'expect', args });
    }

    this.#expectNoAlert();
    review(
      committing,
      'Nothing on the screen confirms this step for each row. Add an expect step for what the app has stored.',
    );
  }

  #usedBy(item: Item): string[] {
    const { items } = this.#plan;
    const upTo = items.slice(0, items.indexOf(item) + 1);
    return [...upTo.flatMap(({ aimsBy }) => aimsBy), ...upTo.flatMap(({ enters }) => enters)];
  }

  #saying(item: Item, shown: ShownText): Check | undefined {
    const [line = ''] = shown.text.split('\n');
    const check = this.#wording.checkOf(line, this.#wording.nameIn(line, this.#usedBy(item)));
    return check && { ...check, window: windowOf(item, shown) };
  }

  /** An error may come in a box with the same title and the same buttons. */
  #messageBox(item: Item): Check | undefined {
    const box = openedBy(item).find(({ isDialog }) => isDialog);
    const isDrawn = !box && !shownBefore(item).some(({ inDialog }) => inDialog);
    const own = shownAfter(item).filter(({ window, inDialog }) => (isDrawn ? inDialog : window === box?.id));
    const words = own.filter(isWords).filter(({ text }) => text !== box?.title && !text.endsWith(':'));
    const hasField =
      item.scene?.after.focus?.editable === true || own.some(({ editable, inList }) => editable ?? inList);
    return words[0] && words.length <= 3 && !hasField ? this.#saying(item, words[0]) : undefined;
  }

  /** What the app shows of a variable's value, outside the fields that it was typed into and the list that it was picked from. */
  #record(item: Item): Check | undefined {
    if (item.kind === 'fill') return undefined;
    const { items, given } = this.#plan;
    const typedIn = new Set(
      items
        .slice(0, items.indexOf(item) + 1)
        .flatMap((each) => (/^(fill|type|select)$/.test(each.kind) ? [controlOf(each)?.ref] : [])),
    );
    const fresh = shownAnew(item);
    const ownRow = controlOf(item)?.inRow?.row;
    // The record may have been showing already, and the next one will not be.
    const previous = items[items.indexOf(item) - 1];
    const asked = [...item.aimsBy, ...(previous && isInSearch(previous) ? previous.enters : [])];
    const candidates = [...fresh, ...(asked.length > 0 ? shownAfter(item).filter(({ row }) => row !== ownRow) : [])];
    for (const shown of candidates.filter(({ ref, inList, inPopup }) => !typedIn.has(ref) && !inList && !inPopup)) {
      const isNew = fresh.includes(shown);
      const name = this.#wording.nameIn(shown.text, isNew ? this.#usedBy(item) : asked);
      if (!name) continue;
      const window = windowOf(item, shown);
      const isWhole = tidy(shown.text) === tidy(given[name] ?? '');
      if (isWhole && shown.label && (isNew || asked.includes(name)))
        return { label: withoutEnding(shown.label), value: variable(name), window };
      if (!isWords(shown)) continue;
      const hasCaption = isWhole && shown.left?.endsWith(':');
      if (hasCaption) return { text: variable(name), exact: true, rightOf: withoutEnding(shown.left ?? ''), window };
      if (isWhole && shown.role === 'heading') return { role: 'heading', name: variable(name), window };
      if (isNew || !isWhole) return this.#saying(item, shown);
    }
    return undefined;
  }

  #confirmation(item: Item): Check | undefined {
    const shown = shownAnew(item).find((each) => isWords(each) && confirms.test(each.text) && !each.text.endsWith(':'));
    return shown && this.#saying(item, shown);
  }

  /** A list that shows an entered value anew: in the row that a variable names, or in a row of its own. */
  #inList(item: Item): Check | undefined {
    const { given, items } = this.#plan;
    // What was typed into the cell itself is no answer.
    if (/^(fill|type)$/.test(item.kind) || controlOf(item)?.inRow?.inList) return undefined;
    const cells = shownAnew(item).filter(
      ({ inList, inPopup, editable, role }) => inList && !inPopup && (!editable || role === 'cell'),
    );
    const holds = ({ text }: ShownText, name: string): boolean =>
      tidy(text) === tidy(given[name] ?? '') && this.#wording.nameIn(text, [name]) !== undefined;
    const keys = items.flatMap(({ aimsBy }) => aimsBy);
    const entered = items.flatMap(({ enters }) => enters).filter((name) => !keys.includes(name));
    for (const [at, name] of entered.entries()) {
      const cell = cells.find((each) => holds(each, name));
      if (!cell) continue;
      const where = { column: cell.column, window: windowOf(item, cell), anywhere: true };
      const key = keys.find((each) => shownAfter(item).some((other) => other.row === cell.row && holds(other, each)));
      if (key && cell.column) return { row: variable(key), ...where, value: variable(name) };
      // A later value may be empty in other rows.
      if (entered.slice(0, at).every((each) => !given[each] || isFigure(given[each])))
        return { text: variable(name), exact: true, ...where };
    }
    return undefined;
  }

  /** An app that turns an entry down leaves it in the form. So the fields that were filled must be empty again, or gone. */
  #formEnded(item: Item): Check[] {
    const { items } = this.#plan;
    const filled = items
      .slice(0, items.indexOf(item))
      .flatMap((step) => (step.kind === 'fill' && !step.fragile && controlOf(step)) || [])
      .filter(({ ref, target }) => target.label && shownBefore(item).some((old) => old.ref === ref && old.text));
    const checks = filled.flatMap(({ target: { label, window, within } }): Check[] => {
      const now = shownAfter(item).filter((shown) => withoutEnding(shown.label ?? shown.text) === label);
      if (now.length === 0) return [{ label, window, within, visible: false }];
      return now.some(({ editable, text }) => editable && !text) ? [{ label, window, within, value: '' }] : [];
    });
    const gone = checks.filter(({ visible }) => visible === false);
    return gone.length === filled.length ? gone.slice(0, 1) : checks.filter((check) => !gone.includes(check));
  }

  /** A search that finds nothing may leave the last record on show. */
  #doubtBlindSearches(): void {
    const { items } = this.#plan;
    for (const [at, item] of items.entries()) {
      const [name] = isInSearch(item) ? item.enters : [];
      const later = items.slice(at + 1);
      const goesBy = (step: Item): boolean =>
        JSON.stringify([step.aimsBy.map(variable), step.ahead, step.behind]).includes(variable(name ?? '').template);
      if (name && later.some(({ commits }) => commits) && ![item, ...later].some(goesBy))
        doubt(item, `Nothing shows that the search has found ${name}. Add an expect step for its record.`);
    }
  }

  /** With no sign of success to go by, the last step must at least bring no complaint. */
  #expectNoAlert(): void {
    const last = this.#plan.items.findLast(({ scene }) => scene);
    const active = last?.scene?.after.windows.find((window) => window.active);
    const own = last ? shownAfter(last).filter(({ window }) => window === active?.id) : [];
    if (own[0] && !own.some(({ isSeen, role }) => isSeen ?? role === 'alert'))
      last?.behind.push({ kind: 'expect', args: { role: 'alert', window: active?.title, count: 0 } });
  }

  /** A dialog stops a replay unless a step names it, and at the end unless one of the last checks does. */
  #nameIdleDialogs(): void {
    const steps = this.#plan.items.filter(({ scene }) => scene);
    const last = steps.at(-1);
    const first = steps.find(({ kind }) => !onlyOpens(kind));
    const inner = last && shownAfter(last).filter(({ inDialog }) => inDialog);
    if (first && inner?.some(({ ref }) => !shownBefore(first).some((old) => old.ref === ref)))
      this.#plan.items.at(-1)?.behind.push({ kind: 'expect', args: { role: 'dialog' } });
    for (const item of steps)
      for (const { id, title } of openedBy(item).filter(({ isDialog }) => isDialog)) {
        const staysOpen = last?.scene?.after.windows.some((window) => window.id === id);
        const isWorked = steps.some(
          (step) =>
            step.kind !== 'open' &&
            (controlOf(step)?.window ?? step.scene?.before.windows.find(({ active }) => active)?.id) === id,
        );
        const holder = staysOpen ? this.#plan.items.at(-1) : isWorked ? undefined : item;
        holder?.behind.push({ kind: 'expect', args: title ? { window: title } : { role: 'dialog' } });
      }
  }
}

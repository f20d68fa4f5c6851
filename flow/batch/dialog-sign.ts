// How the flow knows a dialog again. One with the same title, or the same first line, may ask something else.
import { parseTemplate } from '../../base/template.ts';
import { escapeRegExp, tidy } from '../../base/text.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { ShownText } from '../../protocol/shown.ts';
import { whole } from '../../protocol/targets.ts';
import type { StepContext } from '../context.ts';
import type { Check } from '../fields.ts';
import type { Flow } from '../parse.ts';
import { withVariables } from '../record/with-variables.ts';
import { aimOf } from './sketch.ts';

type Values = Record<string, string>;

/** One that is drawn within its window has no `id`. `text` is all that it says, and `shown` the same in parts. */
export type Dialog = { id?: number; title: string; text: string; shown: ShownText[] };

/** `check` goes by all of its words. `asForm` leaves out what its fields and lists hold, which is other in each row. */
export type DialogSign = { id?: number; check?: Check; asForm?: Check };

type Scene = { now: InputContext; flow: Flow; values: Values; isNew(text: ShownText): boolean; knowsUsual: boolean };

const isProse = ({ role }: ShownText): boolean => /^(text|paragraph|heading|alert|status)$/.test(role);

function ownWindow({ now: { windows }, flow, values }: Scene): InputContext['windows'][number] | undefined {
  const dialog = windows.find(({ isDialog, active }) => isDialog && active) ?? windows.find(({ isDialog }) => isDialog);
  if (!dialog) return undefined;
  const hasTitleOfApp = windows.some(({ isDialog, title }) => !isDialog && title === dialog.title);
  const title = withVariables(dialog.title, values);
  const isWorkedIn = flow.steps.some((step) => !step.bodies && step.kind !== 'expect' && aimOf(step).window === title);
  return isWorkedIn && !hasTitleOfApp ? undefined : dialog;
}

/** One that the flow's usual course does not work in. */
export async function surprisingDialog(scene: Scene, { desktop }: StepContext): Promise<Dialog | undefined> {
  const { shown: all = [] } = scene.now;
  const window = ownWindow(scene);
  if (window) {
    const { id, title } = window;
    const target = { role: 'dialog', ...(title && { name: whole(title) }) };
    const { matches } = await desktop.query('look', { target, all: true });
    const text = matches.find(({ windowId }) => windowId === id)?.text ?? '';
    return { id, title, text, shown: all.filter((each) => each.window === id) };
  }
  const drawn = all.filter(({ inDialog }) => inDialog);
  const [news] = drawn.filter((each) => isProse(each) && scene.isNew(each));
  if (!news) return undefined;
  const { matches } = await desktop.query('look', { target: { role: 'dialog' }, all: true });
  const found = matches.findLast(
    ({ inWindow, text }) => inWindow !== undefined && tidy(text).includes(tidy(news.text)),
  );
  if (!found) return undefined;
  const shown = drawn.filter(({ text }) => tidy(found.text).includes(tidy(text)));
  // It may be the form that every row has.
  if (!scene.knowsUsual && shown.some(({ editable }) => editable)) return undefined;
  return { title: found.name, text: found.text, shown };
}

/** None stays none, and figures that were equal stay so: "0 lines saved" and "2 of 3 saved" are other news. */
function withOtherFigures(template: string): string {
  const seen: string[] = [];
  const patternFor = (figure: string): string => {
    if (!/[1-9]/.test(figure)) return figure;
    if (seen.includes(figure)) return `\\${seen.indexOf(figure) + 1}`;
    seen.push(figure);
    return String.raw`([\d.,]*[1-9][\d.,]*)`;
  };
  const pieces = parseTemplate(template).map((piece) =>
    typeof piece === 'string' ? escapeRegExp(piece).replaceAll(/\d+((\\\.|,)\d+)*/g, patternFor) : `\${${piece.name}}`,
  );
  return `^${pieces.join('')}$`;
}

export function dialogSigns(
  { title, text, shown }: Dialog,
  values: Values,
  isUnusual: (text: ShownText) => boolean,
): Omit<DialogSign, 'id'> {
  const name = withVariables(title, values);
  const dialog = { role: 'dialog' as const, ...(name && { name }) };
  const prose = shown.filter((each) => isProse(each) && !each.inList);
  const [first, second] = prose
    .filter(isUnusual)
    .sort((a, b) => b.text.length - a.text.length)
    .map((each) => withVariables(tidy(each.text), values));
  if (tidy(text) === '' || (prose.length > 0 && first === undefined)) return {};
  const said = withVariables(tidy(text), values);
  // Where there is a choice, a figure may decide it.
  const hasChoice = shown.filter(({ role }) => role === 'button').length !== 1;
  const hasFigure = /[1-9]/.test(said.replaceAll(/\$\{[^{}]*\}/g, ''));
  const words = !hasChoice && hasFigure ? { matches: withOtherFigures(said) } : { text: said, exact: true };
  const check = { ...dialog, ...words };
  if (!shown.some((each) => each.inList ?? (each.editable && each.text !== ''))) return { check };
  if (first === undefined) return { check, asForm: name ? dialog : undefined };
  return { check, asForm: { text: first, exact: true, within: { ...dialog, ...(second && { text: second }) } } };
}

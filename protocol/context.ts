// What an action is about to be done to, in terms that will still hold on another day. Flows are recorded from this.
import { z } from 'zod';
import type { Point } from '../base/geometry.ts';
import { quoteUpTo } from '../base/text.ts';
import type { TabInfo } from './browser.ts';
import type { ControlState } from './matches.ts';
import { surfaceRoles } from './roles.ts';
import type { RowFacts, ShownText } from './shown.ts';
import type { WrittenTarget } from './targets.ts';

/** What the `context` query takes. */
export const contextRequest = z.object({
  points: z.array(z.object({ x: z.number(), y: z.number() })).max(2),
  atPointer: z.boolean().optional(),
  /** The reference of the field that had the focus. */
  watch: z.string().optional(),
  /** After a scroll, what is out of view counts too. */
  scrolled: z.boolean().optional(),
  /** The `echoMark` of the look before the last input. */
  echoSince: z.int().optional(),
  /** The input is a paste key, or a click that may be on a Paste item. */
  mayPaste: z.boolean().optional(),
});

export type ControlFacts = Partial<ControlState> & {
  window: number;
  target: WrittenTarget;
  /** Why the target may not survive a change of layout. */
  fragile?: string;
  /** The point, from its window's corner. */
  place?: WrittenTarget;
  /** The names of the menu items that lead to it. */
  menus?: string[];
  /** The very spot, for a thing in which the place matters, such as a text with a caret. */
  spot?: WrittenTarget;
  /** A one-line field's content. For any other, only whether it has any. */
  value?: string;
  inRow?: RowFacts;
  /** It is a date that is entered piece by piece. */
  hasPieces?: true;
  /** It is an arrow that opens the list of this field. */
  opens?: WrittenTarget;
  /** It belongs to the desktop's browser itself, as its address bar and its tabs do. */
  inToolbar?: true;
};

export type PointedAt = ControlFacts | { on: 'panel' | 'desktop' | 'frame'; window?: number; target: WrittenTarget };

/** What has changed in a window's pixels since the look whose `echoMark` is `since`, leaving out a caret. */
export type Echo = {
  since: number;
  /** How many columns of pixels. */
  columns: number;
  /** The longest run of marks that are all the same, as dots are. */
  repeats: number;
};

/** What a paste is about to insert, with each secret apart. It has no `pieces` if that is not known. `isSentIn`: no app has copied it. */
export type Pasted = { pieces?: ({ text: string } | { secret: string })[]; isSentIn: boolean };

export type ContextWindow = {
  id: number;
  title: string;
  caption?: string;
  isDialog: boolean;
  active: boolean;
  command: string[];
  /** The name of a file that it shows, and that its app was not started with. `command` has it, if it was found. */
  document?: string;
};

/** The desktop's browser. All but `tabs` and `downloads` is about the tab in front. */
export type BrowserFacts = {
  window?: number;
  tabs: TabInfo[];
  status?: number;
  isAnswerToForm?: true;
  /** An alert or a question of the page is open, which takes the page out of the tree. */
  hasDialog?: true;
  /** Its page was scrolled with no wheel, which no step repeats. */
  wasScrolled?: true;
  /** The paths of the latest that are whole. */
  downloads: string[];
};

export type InputContext = {
  windows: ContextWindow[];
  browser?: BrowserFacts;
  points: PointedAt[];
  /** The first of the points, on the screen. */
  at?: Point;
  focus?: ControlFacts;
  /** Records of release 1 have none. */
  shown?: ShownText[];
  /** A recording adds what showed before the page was scrolled here. */
  passed?: ShownText[];
  /** The active window has a password field. */
  nearPassword?: boolean;
  /** The focus may be in a password field that shows what it is only once it holds text. */
  mayBeMasked?: boolean;
  /** What the field that had the focus before the previous action holds now. */
  watched?: Pick<ControlFacts, 'value' | 'passwordLength'>;
  /** Only the pixels can tell whether what is typed now is a password. A later look asks by this number. */
  echoMark?: number;
  echo?: Echo;
  pasted?: Pasted;
};

/** Whether typing here ends at a tab or a line break, so that what follows goes somewhere else. */
export function isOneLineField(control: ControlFacts | undefined): control is ControlFacts {
  return (
    control !== undefined &&
    control.role !== 'cell' &&
    control.role !== 'table' &&
    !control.multiLine &&
    (control.editable === true || control.passwordLength !== undefined)
  );
}

/** The characters that may move the focus if they are typed now, perhaps into a password field. */
export function focusMovers({ focus, nearPassword, mayBeMasked }: Partial<InputContext> = {}): string[] {
  const isControl = /^(button|link|checkbox|radio|switch|combobox|listbox|option|menuitem)/.test(focus?.role ?? '');
  if (focus?.multiLine && !isControl) return nearPassword ? ['\t'] : [];
  return nearPassword || mayBeMasked || isControl || isOneLineField(focus) ? ['\t', '\r\n', '\r', '\n'] : [];
}

const roleWords = new Map([
  ['textbox', 'field'],
  ['combobox', 'drop-down'],
  ['menuitem', 'menu item'],
  ['listitem', 'list item'],
  ['treeitem', 'tree item'],
  ['radio', 'radio button'],
  ['spinbutton', 'number field'],
  ['columnheader', 'column header'],
  ['rowheader', 'row header'],
  ['img', 'picture'],
]);

function nameOf(pointed: PointedAt): string {
  if ('on' in pointed) return '';
  const { role, name, target } = pointed;
  const own = role && !surfaceRoles.has(role) && (name || target.name || target.label);
  const words = own || target.text;
  return words ? `the ${own ? (roleWords.get(role) ?? role) : 'text'} ${quoteUpTo(60, words)}` : '';
}

/** What a person would call the controls that an action aims at, such as `the button "Pay"`. Empty for one with no name. */
export function controlsIn(context: Pick<InputContext, 'points'> | undefined): string[] {
  return context?.points.map(nameOf) ?? [];
}

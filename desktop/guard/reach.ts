// Which controls an input may work, judged from one snapshot.
import { contains, grow, type Point } from '../../base/geometry.ts';
import { characterOf, keysyms, parseChord } from '../../protocol/keys.ts';
import { descendants, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';

export const controlRoles = /^(button|link|menuitem|option|checkbox|radio|switch|tab$)/;

const oneOf = (...names: string[]): ((key: number) => boolean) => {
  const keys = new Set(names.flatMap(parseChord));
  return (key) => keys.has(key);
};
export const isEnter = oneOf('Return', 'KP_Enter', 'ISO_Enter');
export const isSpace = oneOf('space', 'KP_Space');
export const isAlt = oneOf('Alt_L', 'Alt_R');
const isArrow = oneOf('Up', 'Down', 'Left', 'Right', 'KP_Up', 'KP_Down', 'KP_Left', 'KP_Right');
/** Whether the key works the control that has the focus. */
export const activates = (key: number): boolean => isEnter(key) || isSpace(key);

const controlsIn = (window: UiWindow): UiNode[] =>
  [...descendants(window)].filter(({ role, disabled }) => controlRoles.test(role) && !disabled);

export function focusIn(window: UiWindow): UiNode | undefined {
  return (
    controlsIn(window).findLast(({ inPopup, selected, focused }) => inPopup && (selected || focused)) ??
    [...descendants(window)].findLast(({ focused }) => focused)
  );
}

export type Reader = (window: UiWindow) => Promise<Pick<UiNode, 'name' | 'box'>[]>;

/** For each window that a press at this point may reach, the nodes under it. */
export function nodesAt({ windows, popups }: Snapshot, point: Point): { window: UiWindow; under: UiNode[] }[] {
  const inPopup = popups.some((popup) => contains(popup, point));
  const top = windows.find(({ minimized, frame }) => !minimized && contains(frame, point));
  return (inPopup ? windows : top ? [top] : []).map((window) => ({
    window,
    under: [...descendants(window)].filter(
      (node) => node.view && contains(node.view, point) && Boolean(node.inPopup) === inPopup,
    ),
  }));
}

export async function namesAt(snapshot: Snapshot, point: Point, read: Reader): Promise<string[]> {
  const names: string[] = [];
  for (const { window, under } of nodesAt(snapshot, point)) {
    const controls = under.filter(({ role }) => controlRoles.test(role));
    // Pages make buttons out of plain text and pictures, and a control can be named by nothing but what it holds.
    const named =
      controls.length > 0
        ? controls.flatMap((node) => (node.name ? [node] : [...descendants(node)]))
        : under.filter(({ role }) => role === 'text' || role === 'img');
    names.push(...named.map(({ name }) => name));
    if (!window.unread.some((area) => contains(area, point))) continue;
    names.push(...(await read(window)).filter(({ box }) => contains(grow(box, 24), point)).map(({ name }) => name));
  }
  return names;
}

/** `together` is for keys that are down at once, of which any may have moved the focus for the next. */
export type Keys = { keys: number[]; modifiers: number[]; together: boolean };

/** Where it cannot be told which control a key will work, every one that it might counts. */
export async function namesForKeys(
  window: UiWindow,
  { keys, modifiers, together }: Keys,
  read: Reader,
): Promise<string[]> {
  const controls = controlsIn(window);
  const focus = focusIn(window);
  const role = focus?.role ?? '';
  const all = async (): Promise<string[]> =>
    [...controls, ...(window.tree === 'none' ? await read(window) : [])].map(({ name }) => name);
  const names = focus && controlRoles.test(role) && keys.some(activates) ? [focus.name] : [];
  const moved = together ? 0 : keys.indexOf(keysyms.tab);
  const hasMoved = moved !== -1 && keys.slice(moved + 1).some(activates);
  // Enter in a field, or on a checkbox, works the form's default button. In a text it is a line break, unless with Ctrl.
  const isOnButton = /^(button|link|menuitem|option)/.test(role);
  const submits =
    keys.some(isEnter) && !isOnButton && (modifiers.length > 0 || !(focus?.multiLine || role === 'table'));
  if (submits || hasMoved || (!focus && keys.some(isSpace))) return [...names, ...(await all())];
  // An arrow chooses the next radio button.
  if (role === 'radio' && keys.some(isArrow))
    names.push(...controls.filter((node) => node.role === 'radio').map(({ name }) => name));
  // With Alt, in a menu, or on a dialog's button, a letter works the control that has it underlined.
  const inMenu = controls.filter(({ inPopup }) => inPopup).map(({ name }) => name);
  const candidates = modifiers.some(isAlt) || (role === 'button' && modifiers.length === 0) ? await all() : inMenu;
  const letters = candidates.length > 0 ? [...new Set(keys)].flatMap((key) => characterOf(key)?.trim() || []) : [];
  const holdsLetter = (name: string): boolean =>
    letters.some((letter) => name.toLowerCase().includes(letter.toLowerCase()));
  return [...names, ...candidates.filter(holdsLetter)];
}

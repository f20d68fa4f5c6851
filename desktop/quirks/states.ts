// Where toolkits are wrong about the state or the name of a control.
import { contains, intersection } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { ariaRole } from '../../protocol/roles.ts';
import { has, type RawNode, role, state } from '../tree/atspi.ts';
import { type Address, type App, nullPath } from '../tree/bus.ts';
import { extentsOf, range } from '../tree/large.ts';
import { isGtk2, isGtk3, isGtk4, isQt, isSwing } from './toolkits.ts';

const lineGranularity = 3;
const maxOptions = 600;

const claimsToBeAway = (states: number[]): boolean => !has({ states }, state.showing) && has({ states }, state.visible);

/** GTK logs a critical error, which can be set to be fatal, at each call to an interface that an object lacks. */
export async function offers(app: App, path: string, face: string): Promise<boolean> {
  const faces = await app.call<string[]>(path, 'Accessible.GetInterfaces');
  return faces?.includes(`org.a11y.atspi.${face}`) ?? true;
}

/** GTK 3 takes a viewport for hidden, and misplaces it, once it has been scrolled by more than its height. */
export async function isLostViewport(app: App, path: string, states: number[]): Promise<boolean> {
  return claimsToBeAway(states) && (await app.call(path, 'Accessible.GetRole')) === role.viewport;
}

/** Some things are drawn while their state says that they are not showing. Their place gives them away. */
export async function isShownUnawares(app: App, path: string, states: number[], parent?: RawNode): Promise<boolean> {
  if (!parent || !claimsToBeAway(states)) return false;
  // GTK 2's menu items have a place once their menu has been opened.
  if (parent.role === role.menu && isGtk2(app.toolkit)) return (await extentsOf(app, path)).y > -1e9;
  // An icon view judges a new icon before it has placed it, and not again until it scrolls.
  const isIcon = parent.role === role.layeredPane && (await app.call(path, 'Accessible.GetRole')) === role.icon;
  return isIcon && intersection(await extentsOf(app, path), parent.box) !== undefined;
}

/** GTK 2 and 3 show a menu's items only in a window of their own. Asking each hidden one costs a fifth of a walk. */
export const needsPopupToOpen = (node: RawNode, toolkit: string): boolean =>
  node.role === role.menu && node.name !== '' && (isGtk2(toolkit) || isGtk3(toolkit));

/** Only its action tells a GTK 3 cell with an empty box from one with no text. */
export async function isToggleCell(
  app: App,
  { path, role: number, name }: RawNode,
  childCount: number,
): Promise<boolean> {
  if (number !== role.cell || name || childCount > 0 || !(isGtk3(app.toolkit) || isGtk2(app.toolkit))) return false;
  if (!(await offers(app, path, 'Action'))) return false;
  const count = (await app.get<number>(path, 'Action.NActions')) ?? 0;
  const names = range(0, count - 1).map((index) => app.call<string>(path, 'Action.GetName', 'i', index));
  return (await Promise.all(names)).includes('toggle');
}

/** GTK 3 names a combo box after its choice, and keeps that name when the app clears the choice. */
export async function hasStaleName(app: App, { path, name }: RawNode): Promise<boolean> {
  if (!name || !isGtk3(app.toolkit) || !(await offers(app, path, 'Selection'))) return false;
  if ((await app.get<number>(path, 'Selection.NSelectedChildren')) !== 0) return false;
  const list = (await app.call<Address[]>(path, 'Accessible.GetChildren'))?.[0]?.[1] ?? nullPath;
  const count = (await app.get<number>(list, 'Accessible.ChildCount')) ?? 0;
  const options = count > 0 && count <= maxOptions ? await app.children(list, count) : [];
  return (await Promise.all(options.map(([, option]) => app.get(option, 'Accessible.Name')))).includes(name);
}

/** A field can hide its text without having a password's role. An empty one does not give that away. */
export async function isMasked(app: App, { path, text }: RawNode): Promise<boolean> {
  if (!text) return false;
  // A page's style sheet.
  if (/^[•●]+$/.test(text)) return true;
  if (!isGtk4(app.toolkit)) return false;
  // GTK 4 gives the content as the text, and what is drawn as the line.
  const [drawn = text] = (await app.call<[string]>(path, 'Text.GetStringAtOffset', 'iu', 0, lineGranularity)) ?? [];
  return drawn !== text && (drawn[0] !== text[0] || new Set(drawn).size === 1);
}

const gtkClass = /^(Gtk|Adw|Gjs_)[A-Z]\w+$/;
const appClass = /^([A-Z][a-z]+)+(View|Toolbar|Cell|Row|Box|Button|Controls|Page|Bar|Indicator|Widget|Item)$/;
const anyClass = /^([A-Z][a-z]+){2,}$/;

/** GTK 4.8 names a widget after its class, or says its label twice. `given` is its own name, or its label's. */
export function plainNameOf(raw: RawNode, toolkit: string, given = raw.name): string {
  const name = tidy(given);
  if (!isGtk4(toolkit)) return name;
  const isPage = raw.role !== role.tab && /^Page \d+$/.test(name);
  const onlyHolds = raw.text === undefined && ariaRole(raw.role) === 'generic';
  const isClass =
    gtkClass.test(name) ||
    (onlyHolds && anyClass.test(name)) ||
    (raw.children.length > 0 && (isPage || appClass.test(name)));
  // The first of the two has the mark of its mnemonic.
  const [, once] = /^(.+) \1$/.exec(name) ?? /^(.+) \1$/.exec(name.replace('_', '')) ?? [];
  return name === 'Tab' || isClass ? '' : (once ?? name);
}

/** libadwaita's row with a drop-down list is named after its title, and shows its choice in a list of one. */
export function choiceInRow(combo: RawNode, toolkit: string): string | undefined {
  const below = (node: RawNode): RawNode[] => node.children.flatMap((child) => [child, ...below(child)]);
  if (!isGtk4(toolkit) || !combo.name || combo.name !== combo.labelledBy) return undefined;
  const list = below(combo).find(({ role: its, box }) => ariaRole(its) === 'list' && contains(combo.box, box));
  return list && (below(list).find(({ text }) => text)?.text ?? '');
}

/** Swing 17's lists and Qt 6.4's trees give a row another object each time that it is asked for. */
export const makesRowsAnew = (toolkit: string, kind: string): boolean =>
  isSwing(toolkit) || (isQt(toolkit) && kind === 'tree');

/** Such rows go by their place and their name. */
export function keyRows(parentKey: string, rows: RawNode[]): void {
  const seen = new Map<string, number>();
  for (const row of rows) {
    const place = row.slot ? `${row.slot.row} ${row.slot.column}` : row.name;
    seen.set(place, (seen.get(place) ?? 0) + 1);
    row.key = `${parentKey}/${place}/${seen.get(place)}`;
    keyRows(row.key, row.children);
  }
}

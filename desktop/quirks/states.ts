// Where toolkits are wrong about the state or the name of a control.
import { intersection } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { has, type RawNode, role, state } from '../tree/atspi.ts';
import { type Address, type App, nullPath } from '../tree/bus.ts';
import { extentsOf } from '../tree/large.ts';
import { isGtk2, isGtk3, isGtk4 } from './toolkits.ts';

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

export function plainNameOf(raw: RawNode, toolkit: string): string {
  const name = tidy(raw.name);
  // GTK 4 names a widget after its class, or says its label twice.
  return isGtk4(toolkit) ? name.replace(/^(Gtk|Adw)[A-Z]\w+$/, '').replace(/^(.+) \1$/, '$1') : name;
}

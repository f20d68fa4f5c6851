// Reads what one object holds beyond its role, name and place: its text, its caption, its range and its choice.
import { ariaRole, fieldRoles, listRoles } from '../../protocol/roles.ts';
import { hasStaleName, isMasked, isToggleCell, offers } from '../quirks/states.ts';
import { isChromium, isGtk4 } from '../quirks/toolkits.ts';
import { has, type RawNode, role, setState, state } from './atspi.ts';
import { type Address, type App, nullPath } from './bus.ts';
import { attributesOf } from './large.ts';

const maxTextCharacters = 200_000;
const labelledByRelation = 2;
const rolesWithoutText = new Set([
  'window',
  'dialog',
  'menubar',
  'toolbar',
  'separator',
  'scrollbar',
  'tablist',
  'table',
]);

async function readText(app: App, node: RawNode, kind: string): Promise<void> {
  const { path } = node;
  // A password is known by having a length, so it must get one in any case.
  if (node.role !== role.password && !(await offers(app, path, 'Text'))) return;
  // GTK 4 would give the password itself.
  const isCounted = isGtk4(app.toolkit); // It also takes no -1 for the end.
  const length =
    isCounted || node.role === role.password || has(node, state.multiLine)
      ? await app.get<number>(path, 'Text.CharacterCount')
      : 0;
  const end = isCounted || (length ?? 0) > maxTextCharacters ? Math.min(length ?? 0, maxTextCharacters) : -1;
  if (node.role === role.password) node.length = length ?? 0;
  else node.text = await app.call<string>(path, 'Text.GetText', 'ii', 0, end);
  if (kind !== 'textbox' || has(node, state.multiLine) || !(await isMasked(app, node))) return;
  node.length = Array.from(node.text ?? '').length;
  node.text = undefined;
}

/** A number field's text comes first, as it has the unit. Qt Quick and the parts of Chromium's dates have none. */
async function readNumber(app: App, node: RawNode, kind: string, parent?: RawNode): Promise<void> {
  const [hasValue] = await Promise.all([
    offers(app, node.path, 'Value'),
    kind === 'spinbutton' && readText(app, node, kind),
  ]);
  if (!hasValue) return;
  const [now, least = 0, most = 0] = await Promise.all(
    ['Current', 'Minimum', 'Maximum'].map((each) => app.get<number>(node.path, `Value.${each}Value`)),
  );
  if (most > least) node.range = [least, most];
  const isSegment = node.text === '' && !has(node, state.editable) && parent !== undefined;
  // Chromium may keep the old text of a number that one key has replaced.
  const isStale =
    isChromium(app.toolkit) &&
    /^-?\d+(\.\d+)?$/.test(node.text ?? '') &&
    Math.fround(Number(node.text)) !== Math.fround(now ?? 0);
  // Browsers hold it in single precision.
  if (now !== undefined && (node.text === undefined || isSegment || isStale))
    node.text = String(
      Math.fround(now) === now && !Number.isInteger(now) ? Number(now.toPrecision(7)) : Number(now.toPrecision(15)),
    );
}

/** The list of a closed combo box is not shown, so the walk does not reach its selected option. */
async function chosenOption(app: App, path: string): Promise<string | undefined> {
  const [list] = (await app.call<Address[]>(path, 'Accessible.GetChildren')) ?? [];
  for (const holder of list ? [path, list[1]] : [path]) {
    if (!(await offers(app, holder, 'Selection'))) continue;
    const [, chosen = nullPath] = (await app.call<Address>(holder, 'Selection.GetSelectedChild', 'i', 0)) ?? [];
    if (chosen !== nullPath) return app.get<string>(chosen, 'Accessible.Name');
  }
  return undefined;
}

async function readLabel(app: App, node: RawNode): Promise<void> {
  const relations = await app.call<[number, Address[]][]>(node.path, 'Accessible.GetRelationSet');
  const label = relations?.find(([type]) => type === labelledByRelation)?.[1][0];
  if (!label) return;
  node.labelledBy = await app.get<string>(label[1], 'Accessible.Name');
  // GTK 4.22 gives the label of a menu's item no name.
  if (node.labelledBy || !isGtk4(app.toolkit)) return;
  const caption = { ...node, path: label[1], role: role.label };
  await readText(app, caption, 'text');
  node.labelledBy = caption.text;
}

/** Browsers give an element's id among its attributes. */
async function readId(app: App, node: RawNode, inPage: boolean): Promise<void> {
  node.id = inPage
    ? (await attributesOf(app, node.path)).id
    : await app.get<string>(node.path, 'Accessible.AccessibleId');
}

/** With `everything`, also the description and the id that most looks can do without. */
type Setting = { childCount: number; inPage: boolean; everything?: boolean; parent?: RawNode };

export async function readDetails(app: App, node: RawNode, setting: Setting): Promise<void> {
  const { childCount, inPage, everything, parent } = setting;
  const { path } = node;
  const kind = ariaRole(node.role);
  const isField = fieldRoles.has(kind);
  const isNumber = kind === 'slider' || kind === 'progressbar' || kind === 'spinbutton';
  const isNameless = (!node.name || /^(Gtk|Adw)[A-Z]/.test(node.name)) && kind !== 'generic';
  const isRow = parent !== undefined && listRoles.has(ariaRole(parent.role));
  const holdsText =
    isField ||
    kind === 'log' ||
    node.role === role.webDocument ||
    kind === 'paragraph' ||
    kind === 'status' ||
    (inPage ? !node.name || kind === 'cell' : childCount === 0 && (!node.name || (kind === 'text' && !isRow)));
  await Promise.all([
    isNumber
      ? readNumber(app, node, kind, parent)
      : holdsText && !rolesWithoutText.has(kind) && readText(app, node, kind),
    (isField || (isNameless && kind !== 'cell' && kind !== 'row')) && readLabel(app, node),
    (everything || isNameless) &&
      app.get<string>(path, 'Accessible.Description').then((description) => Object.assign(node, { description })),
    everything && readId(app, node, inPage),
    isToggleCell(app, node, childCount).then((is) => is && setState(node.states, state.checkable)),
  ]);
  if (kind === 'combobox' && !node.text?.replaceAll('\ufffc', '') && !(inPage && has(node, state.editable)))
    node.text = await chosenOption(app, path);
  if (kind === 'combobox' && !node.text && (await hasStaleName(app, node))) node.name = '';
}

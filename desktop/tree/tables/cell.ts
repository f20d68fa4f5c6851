// The text of one cell or item.
import { DeskhandError } from '../../../base/errors.ts';
import { tidy } from '../../../base/text.ts';
import { ariaRole, checkableRoles, fieldRoles, itemRoles } from '../../../protocol/roles.ts';
import { plainNameOf } from '../../quirks/states.ts';
import { isChromium, isGtk3, isGtk4 } from '../../quirks/toolkits.ts';
import { has, type RawNode, role, state } from '../atspi.ts';
import { asDate } from '../dates.ts';
import { readDetails } from '../details.ts';
import { attributesOf, extentsOf } from '../large.ts';
import { alive, type Source, torn } from './rows.ts';

/** `isBlock`: in a page, it takes lines of its own. */
type Part = RawNode & { isBlock?: boolean; isInput?: boolean };

const maxDepth = 30;
const unmeasured = { x: 0, y: 0, width: 1, height: 1 };

/** The rows of a tree's branch lie within it, and are no part of its text. */
async function readPart(
  source: Source,
  path: string,
  without: Set<string>,
  parent?: RawNode,
  depth = 0,
): Promise<Part> {
  const { app, inPage } = source;
  const [number, name, childCount, states, box, attributes] = await Promise.all([
    app.call<number>(path, 'Accessible.GetRole').then(alive),
    app.get<string>(path, 'Accessible.Name'),
    app.get<number>(path, 'Accessible.ChildCount').then(alive),
    app.call<number[]>(path, 'Accessible.GetState').then(alive),
    isGtk3(app.toolkit) && parent ? extentsOf(app, path) : unmeasured,
    inPage && parent ? attributesOf(app, path) : undefined,
  ]);
  if (has({ states }, state.defunct)) throw torn();
  // A page's names are often written for the ear, so what it shows is read as if there were none.
  const node: Part = { path, role: number, states, name: inPage ? '' : (name ?? ''), box, children: [] };
  node.isBlock = /^(block|flex|grid|list-item|table)/.test(attributes?.display ?? '');
  node.isInput = attributes?.tag === 'input';
  const isOpaque =
    childCount === 0 || depth >= maxDepth || (fieldRoles.has(ariaRole(number)) && number !== role.dateEditor);
  const children = isOpaque ? [] : await app.children(path, childCount);
  const read = async ([, child]: [string, string]): Promise<Part> =>
    without.has(child)
      ? { ...node, role: 0, name: '', text: '', states: [], children: [] }
      : readPart(source, child, without, node, depth + 1);
  [node.children] = await Promise.all([
    Promise.all(children.map(read)),
    readDetails(app, node, { childCount, inPage, parent }),
  ]);
  node.name = inPage ? (name ?? '') : isGtk4(app.toolkit) ? plainNameOf(node, app.toolkit) : node.name;
  // GTK 3 gives a hidden part of a cell no width.
  if (isGtk3(app.toolkit) || isGtk4(app.toolkit))
    node.children = node.children.filter((child) => has(child, state.visible) && child.box.width > 0);
  return node;
}

const withParts = (node: Part): Part[] => [node, ...node.children.flatMap(withParts)];

const isBox = (node: Part): boolean =>
  checkableRoles.has(ariaRole(node.role)) ||
  (itemRoles.has(ariaRole(node.role)) && (has(node, state.checkable) || has(node, state.checked)));

/** Marks the edge of a block, until it is known whether text follows. */
const edge = '\0';

function dateIn(editor: Part): string {
  const pieces = withParts(editor).filter((part) => ariaRole(part.role) === 'spinbutton');
  const { value } = asDate(pieces.map(({ name, range, text, path }) => ({ name, range, value: text, ref: path })));
  if (value !== undefined) return value;
  throw new DeskhandError('wrong_kind', 'it has a field for a time, whose value the tree gives only in pieces');
}

function pageWords(node: Part, toolkit: string): string {
  const kind = ariaRole(node.role);
  if (node.role === role.dateEditor) return dateIn(node);
  if (fieldRoles.has(kind)) return node.text?.replaceAll('\ufffc', '') ?? '';
  if (kind === 'img') return '';
  // Chromium has a child for each run of text too.
  const embedded = node.children.filter(
    (child) => !(isChromium(toolkit) && child.role === role.static && child.children.length === 0),
  );
  const text = (node.text ?? '').replaceAll('\ufffc', () => {
    const child: Part = alive(embedded.shift());
    return child.isBlock ? edge + pageWords(child, toolkit) + edge : pageWords(child, toolkit);
  });
  return text === '' && kind === 'button' && node.isInput ? node.name : text;
}

function nativeWords(node: Part): string {
  const kind = ariaRole(node.role);
  if (kind === 'img') return '';
  if (fieldRoles.has(kind)) return node.text ?? (kind === 'combobox' ? node.name : '');
  const inner = node.children.filter((child) => !(has(node, state.expandable) && ariaRole(child.role) === 'button'));
  return inner.map(nativeWords).filter(Boolean).join(' ') || node.text || node.name;
}

/** `isBox`: it gives the state of a checkbox. A password gives `null`. With `holds`, it is no cell but holds these. */
export type Cell = { text: string | null; isBox?: boolean; isClosed?: boolean; holds?: string[] };

export const isClosed = (node: Pick<RawNode, 'states'>): boolean =>
  has(node, state.expandable) && !has(node, state.expanded);

/** In a GTK 4 tree, a widget within the row has its state. */
const isClosedExpander = (part: Part): boolean =>
  isClosed(part) && /^(cell|generic|group|button|listitem)$/.test(ariaRole(part.role)) && !has(part, state.hasPopup);

const cellsIn = ({ children }: Part): string[] =>
  children.flatMap((child) =>
    /^(cell|rowheader|columnheader)$/.test(ariaRole(child.role)) ? child.path : cellsIn(child),
  );

/** Its words; failing those, the state of its box, or the names of its pictures. */
export async function readWholeCell(source: Source, path: string, without = new Set<string>()): Promise<Cell> {
  const node = await readPart(source, path, without);
  const parts = withParts(node);
  const isWrapper =
    source.inPage &&
    ariaRole(node.role) === 'generic' &&
    (cellsIn(node).length > 0 || parts.every(({ text, name }) => !name && !tidy(text ?? '')));
  if (isWrapper) return { text: '', holds: cellsIn(node) };
  if (parts.some(({ length }) => length !== undefined)) return { text: null };
  const words = source.inPage ? pageWords(node, source.app.toolkit).replace(/^[•◦▪■] /, '') : nativeWords(node);
  const text = words.replaceAll(/^\0+|\0+$/g, '').replaceAll(/\n?\0+/g, '\n');
  const cell = { text, isClosed: !source.inPage && parts.some(isClosedExpander) };
  if (text.trim() !== '') return cell;
  const boxes = parts.filter(isBox).filter((box) => !box.children.some(isBox));
  const mark = (box: Part): string => (has(box, state.indeterminate) ? 'mixed' : String(has(box, state.checked)));
  // Chromium has the words of a label only as the name of the box within it.
  if (boxes[0]?.name && source.inPage && ariaRole(node.role) === 'listitem') return { text: boxes[0].name };
  if (boxes.length > 0) return { ...cell, text: boxes.map(mark).join(' '), isBox: true };
  const pictures = parts.filter(
    (part) => /^(img|button|link)$/.test(ariaRole(part.role)) && part.name && !part.children.some(({ name }) => name),
  );
  return { ...cell, text: pictures.map(({ name }) => name).join(' ') || text };
}

/** Most cells hold plain text, which takes one call. */
export async function readCell(source: Source, path: string): Promise<Cell> {
  const { app, inPage } = source;
  const text = await (inPage
    ? app.call<string>(path, 'Text.GetText', 'ii', 0, -1)
    : app.get<string>(path, 'Accessible.Name'));
  return text?.trim() && !/\ufffc|^[•●*]+$/.test(text) ? { text } : readWholeCell(source, path);
}

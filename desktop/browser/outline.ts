// A page as a tree of roles and names, made from Playwright's snapshot, with nothing private left in it.
import { intersection, type Rect, type Size, wholeOf } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { checkableRoles, fieldRoles } from '../../protocol/roles.ts';
import { hiddenMark, type Privacy } from './privacy.ts';

const stateNames = ['checked', 'pressed', 'selected', 'expanded', 'disabled', 'required', 'invalid', 'level'] as const;

/** What `ariaSnapshotJSON` gives. A box is relative to its own frame. */
export type AriaNode = Partial<Record<(typeof stateNames)[number], boolean | string | number>> & {
  role: string;
  name?: string;
  text?: string;
  children?: (AriaNode | string)[];
  ref?: string;
  box?: Rect;
  cursor?: string;
  active?: boolean;
  url?: string;
  baseURI?: string;
  placeholder?: string;
};

export type PageNode = {
  role: string;
  name: string;
  /** A field's value, or the words of an element that holds nothing else. */
  text: string;
  /** Such as `checked` and `level=2`. */
  states: string[];
  url?: string;
  placeholder?: string;
  /** Playwright's ref. */
  handle?: string;
  /** The words that tell its row or list item from the others. */
  row?: string;
  isInteractive: boolean;
  isInView: boolean;
  children: PageNode[];
};

const rowRoles = new Set(['row', 'listitem', 'article']);
const pressedRoles = new Set(['button', 'link', 'menuitem', 'tab', 'option', 'treeitem']);
const maxRowCharacters = 300;

export const holdsValue = ({ role }: Pick<PageNode, 'role'>): boolean => fieldRoles.has(role) || role === 'searchbox';

export function* nodesOf(nodes: PageNode[]): Generator<PageNode> {
  for (const node of nodes) {
    yield node;
    yield* nodesOf(node.children);
  }
}

const holdsPassword = (node: PageNode): boolean =>
  nodesOf([node]).some((each) => holdsValue(each) && each.text === hiddenMark);

/** What is filled in, ticked or pressed in a row may change, and it is still the same row. */
function lastingWords(node: PageNode): string[] {
  if (holdsValue(node) || checkableRoles.has(node.role) || node.role === 'button') return [];
  return node.children.length > 0 ? [] : [node.text || node.name].filter(Boolean);
}

/** A total that follows a field changes with it, so only the words before an element count, if there are any. */
function markRow(row: PageNode): void {
  const members: PageNode[] = [];
  const gather = (node: PageNode): void => {
    members.push(node);
    if (!holdsValue(node)) node.children.forEach(gather);
  };
  gather(row);
  const all = members.flatMap(lastingWords).join(' ').slice(0, maxRowCharacters);
  let before = '';
  for (const member of members) {
    member.row ??= (holdsValue(member) && /\p{L}|\d{3}/u.test(before) && before.trim()) || all;
    before = [before, ...lastingWords(member)].join(' ').slice(0, maxRowCharacters);
  }
}

/** A box that its page has hidden gets no ref from Playwright, so it takes that of its label: beside it, or `around` it. */
function lendHandles(nodes: PageNode[], around?: string): void {
  for (const [at, node] of nodes.entries()) {
    if (node.handle !== undefined || !checkableRoles.has(node.role)) continue;
    const isOnly = nodes.every((other) => other === node || !checkableRoles.has(other.role));
    const label = [nodes[at + 1], nodes[at - 1]].find((other) => other?.handle && other.text === node.name);
    node.handle = label?.handle ?? (isOnly ? around : undefined);
    if (label) label.handle = undefined;
  }
}

type Setting = { privacy: Privacy; passwords: string[]; size: Size; url: string };
/** `view` is the part of a frame that shows, in the frame's own pixels. */
type Within = { view?: Rect; base: string; isInView: boolean };

export function outlineOf(snapshot: AriaNode[], { privacy, passwords, size, url }: Setting): PageNode[] {
  const hidden = new Set(passwords.map(tidy));
  const clean = (text = ''): string => (text === '' ? text : privacy.scrub(text));

  function convert(given: AriaNode | string, within: Within): PageNode[] {
    const raw: AriaNode = typeof given === 'string' ? { role: 'text', text: given } : given;
    const { role, box } = raw;
    const shown = box && within.view && intersection(box, within.view);
    const isInView = box && box.width * box.height > 0 ? shown !== undefined : within.isInView;
    const inner: Within =
      role === 'iframe' && box
        ? { view: shown && { ...shown, x: shown.x - box.x, y: shown.y - box.y }, base: raw.baseURI ?? '', isInView }
        : { ...within, isInView };
    const children = (raw.children ?? []).flatMap((child) => convert(child, inner));
    const isInteractive =
      holdsValue(raw) || checkableRoles.has(role) || pressedRoles.has(role) || raw.cursor === 'pointer';
    const isPassword = (text: string): boolean => holdsValue(raw) && text !== '' && hidden.has(tidy(text));
    for (const child of children) if (isPassword(child.text)) child.text = hiddenMark;
    const node: PageNode = {
      role: role === 'generic' && !isInteractive && !raw.name && children.length === 0 ? 'text' : role,
      // A cell is named after what its fields hold.
      name: raw.name && hidden.size > 0 && children.some(holdsPassword) ? '' : clean(raw.name),
      text: isPassword(raw.text ?? '') ? hiddenMark : clean(raw.text),
      states: [
        ...stateNames.flatMap((name) => (raw[name] ? [raw[name] === true ? name : `${name}=${raw[name]}`] : [])),
        ...(raw.active && isInteractive ? ['focused'] : []),
      ],
      url: raw.url === undefined ? undefined : privacy.scrubUrl(URL.parse(raw.url, within.base)?.href ?? raw.url),
      placeholder: raw.placeholder && clean(raw.placeholder),
      handle: raw.ref,
      isInteractive,
      isInView: isInView || children.some((child) => child.isInView),
      children,
    };
    lendHandles(children, role === 'generic' ? raw.ref : undefined);
    if (rowRoles.has(role)) markRow(node);
    if (node.role === 'text') return node.text ? [node] : [];
    const onlyLaysOut = (role === 'generic' && !isInteractive && !raw.name) || role === 'rowgroup';
    return onlyLaysOut ? children : [node];
  }

  return snapshot.flatMap((node) => convert(node, { view: wholeOf(size), base: url, isInView: true }));
}

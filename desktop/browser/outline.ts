// A page as a tree of roles and names, made from Playwright's snapshot, with nothing private left in it.
import { intersection, type Rect, type Size, wholeOf } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { checkableRoles } from '../../protocol/roles.ts';
import { holdsValue, nodesOf, type PageNode } from './node.ts';
import { hiddenMark, type Privacy } from './privacy.ts';
import { markCards, markIfRow } from './rows.ts';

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

const pressedRoles = new Set(['button', 'link', 'menuitem', 'tab', 'option', 'treeitem']);

const holdsPassword = (node: PageNode): boolean =>
  nodesOf([node]).some((each) => holdsValue(each) && each.text === hiddenMark);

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

/** `visits` are those of the frames, by the handles of their elements. */
type Setting = {
  privacy: Privacy;
  passwords: string[];
  size: Size;
  url: string;
  visit?: string;
  visits?: Map<string, string>;
};
/** `view` is the part of a frame that shows, in the frame's own pixels. */
type Within = { view?: Rect; base: string; isInView: boolean; visit?: string };

export function outlineOf(snapshot: AriaNode[], setting: Setting): PageNode[] {
  const { privacy, passwords, size, url, visit, visits } = setting;
  const boxes: PageNode[][] = [];
  const hidden = new Set(passwords.map(tidy));
  const clean = (text = ''): string => (text === '' ? text : privacy.scrub(text));

  function convert(given: AriaNode | string, within: Within): PageNode[] {
    const raw: AriaNode = typeof given === 'string' ? { role: 'text', text: given } : given;
    const { role, box } = raw;
    const shown = box && within.view && intersection(box, within.view);
    const isInView = box && box.width * box.height > 0 ? shown !== undefined : within.isInView;
    const inner: Within =
      role === 'iframe' && box
        ? {
            view: shown && { ...shown, x: shown.x - box.x, y: shown.y - box.y },
            base: raw.baseURI ?? '',
            isInView,
            visit: `${within.visit} ${visits?.get(raw.ref ?? '')}`,
          }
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
      visit: within.visit,
      isInteractive,
      isInView: isInView || children.some((child) => child.isInView),
      children,
    };
    lendHandles(children, role === 'generic' ? raw.ref : undefined);
    markIfRow(node);
    if (children.length > 1) boxes.push(children);
    if (node.role === 'text') return node.text ? [node] : [];
    const onlyLaysOut = (role === 'generic' && !isInteractive && !raw.name) || role === 'rowgroup';
    return onlyLaysOut ? children : [node];
  }

  const nodes = snapshot.flatMap((node) => convert(node, { view: wholeOf(size), base: url, isInView: true, visit }));
  markCards(nodes, boxes.reverse());
  return nodes;
}

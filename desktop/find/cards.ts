// A card shows one record on several lines, with its buttons on a line of their own. It counts as one row.
import type { Rect } from '../../base/geometry.ts';
import { fieldRoles } from '../../protocol/roles.ts';
import { ancestors, descendants, ownText, type UiNode } from '../tree/node.ts';

export const isLevel = (a: Rect, b: Rect): boolean =>
  Math.abs(a.y + a.height / 2 - b.y - b.height / 2) <= Math.max(a.height, b.height) / 2 &&
  Math.max(a.height, b.height) < 4 * Math.min(a.height, b.height);

const isAction = ({ role, name }: UiNode): boolean => (role === 'button' || role === 'link') && name !== '';
const partsOf = (members: UiNode[]): UiNode[] => members.flatMap((node) => [node, ...descendants(node)]);
const known = new WeakMap<UiNode, UiNode[][]>();

/** Each has a button that another has too. Where words are level with it, or with a field, the lines are the rows. */
function cardsIn(parent: UiNode): UiNode[][] {
  const wrapped = Map.groupBy(
    parent.children.flatMap((node) => (node.wrappers ?? []).map((path) => ({ path, node }))),
    ({ path }) => path,
  );
  const boxes = [
    ...wrapped.values().map((held) => held.map(({ node }) => node)),
    ...parent.children.filter(({ children }) => children.length > 1).map((node) => [node]),
  ];
  const namesakes = Map.groupBy(descendants(parent).filter(isAction), ({ name }) => name);
  const isCard = (members: UiNode[]): boolean => {
    const parts = partsOf(members);
    const actions = parts.filter(isAction);
    const shared = actions.filter(({ name }) => (namesakes.get(name)?.length ?? 0) > 1);
    if (shared.length === 0 || new Set(shared.map(({ name }) => name)).size < shared.length) return false;
    const words = parts.filter(
      (node) => ownText(node) && !node.editable && ![node, node.parent ?? node].some(isAction),
    );
    const controls = [...shared, ...parts.filter(({ role }) => fieldRoles.has(role))];
    return words.length > 0 && !controls.some((control) => words.some(({ box }) => isLevel(box, control.box)));
  };
  return boxes.filter(isCard).sort((a, b) => a.length - b.length);
}

/** All that lies in the same card. */
export function cardOf(node: UiNode): UiNode[] | undefined {
  for (const holder of [node, ...ancestors(node)].slice(0, 3)) {
    const { parent } = holder;
    if (!parent) break;
    const cards = known.get(parent) ?? cardsIn(parent);
    known.set(parent, cards);
    const card = cards.find((members) => members.includes(holder));
    if (card) return card;
  }
  return undefined;
}

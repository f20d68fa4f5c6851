// Reads one app's tree: many calls at once, and only as far as things are shown.
import type { Point, Rect } from '../../base/geometry.ts';
import { ariaRole, fieldRoles } from '../../protocol/roles.ts';
import { sheetCells } from '../quirks/sheet.ts';
import { hasStaleName, isLostViewport, isMasked, isShownUnawares, offers } from '../quirks/states.ts';
import { isGtk4 } from '../quirks/toolkits.ts';
import { has, type RawApp, type RawNode, role, state } from './atspi.ts';
import { type AccessibilityBus, type Address, type App, NotAnswering, nullPath } from './bus.ts';
import { childrenInView, extentsOf } from './large.ts';
import { hasBridge, hasLostTree, lostApp } from './lost.ts';

export type WalkOptions = {
  /** Only apps with one of these process ids. */
  pids: number[];
  /** Also what has been scrolled out of view. */
  offscreen?: boolean;
};

const maxNodes = 20_000;
const maxDepth = 100;
const maxChildren = 5000;
/** A node that makes its children on demand pays for each one that is asked for. */
const maxManagedChildren = 600;
const maxTextCharacters = 200_000;
const labelledByRelation = 2;
const scrollingRoles = new Set(['document', 'table', 'tree', 'treegrid', 'list', 'listbox']);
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

type Place = { depth: number; scrolls: boolean; inPage: boolean; parent?: RawNode; pane?: Rect };

class Walk {
  readonly #app: App;
  readonly #offscreen: boolean;
  readonly #seen = new Set<string>();

  constructor(app: App, { offscreen = false }: WalkOptions) {
    this.#app = app;
    this.#offscreen = offscreen;
  }

  async windows(): Promise<RawNode[]> {
    const tops = (await this.#app.call<Address[]>(this.#app.root[1], 'Accessible.GetChildren')) ?? [];
    // One after the other: GTK lists an open menu both under its item and as a later window, and the first counts.
    const windows: RawNode[] = [];
    for (const top of tops) windows.push(...(await this.#nodes([top], { depth: 0, scrolls: false, inPage: false })));
    return windows;
  }

  async #nodes(addresses: Address[], place: Place): Promise<RawNode[]> {
    const nodes = await Promise.all(addresses.map(([, path]) => this.#node(path, place)));
    return nodes.filter((node) => node !== undefined);
  }

  async #node(path: string, place: Place): Promise<RawNode | undefined> {
    if (path === nullPath || this.#seen.has(path) || this.#seen.size >= maxNodes || place.depth > maxDepth)
      return undefined;
    this.#seen.add(path);
    const app = this.#app;
    const states = (await app.call<number[]>(path, 'Accessible.GetState')) ?? [];
    const isLost = place.pane && (await isLostViewport(app, path, states));
    if (isLost || (await isShownUnawares(app, path, states, place.parent)))
      states[0] = (states[0] ?? 0) | (1 << state.showing);
    const visibleWillDo = (isGtk4(app.toolkit) && place.depth > 0) || (this.#offscreen && place.scrolls);
    if (!has({ states }, state.showing) && !(visibleWillDo && has({ states }, state.visible))) return undefined;
    const [number = 0, name = '', count = 0, box] = await Promise.all([
      app.call<number>(path, 'Accessible.GetRole'),
      app.get<string>(path, 'Accessible.Name'),
      app.get<number>(path, 'Accessible.ChildCount'),
      (isLost && place.pane) || extentsOf(app, path),
    ]);
    const node: RawNode = { path, role: number, states, name, box, children: [] };
    const below = {
      depth: place.depth + 1,
      scrolls: place.scrolls || number === role.scrollPane || scrollingRoles.has(ariaRole(number)),
      parent: node,
      pane: number === role.scrollPane ? box : undefined,
      inPage: place.inPage || number === role.webDocument,
    };
    [node.children] = await Promise.all([this.#children(node, count, below), this.#details(node, count, place)]);
    return node;
  }

  async #children(node: RawNode, count: number, place: Place): Promise<RawNode[]> {
    if (count === 0) return [];
    const app = this.#app;
    const managed = has(node, state.managesDescendants);
    if (count > 0 && count <= (managed && !this.#offscreen ? maxManagedChildren : maxChildren)) {
      return this.#nodes(await app.children(node.path, count), place);
    }
    return (await sheetCells(app, node)) ?? this.#nodes(await childrenInView(app, node, count), place);
  }

  async #details(node: RawNode, count: number, { inPage }: Place): Promise<void> {
    const app = this.#app;
    const { path } = node;
    const kind = ariaRole(node.role);
    const isField = fieldRoles.has(kind);
    const holdsText =
      isField ||
      kind === 'log' ||
      node.role === role.webDocument ||
      kind === 'paragraph' ||
      kind === 'status' ||
      (inPage ? !node.name : count === 0 && (!node.name || kind === 'text'));
    await Promise.all([
      holdsText && !rolesWithoutText.has(kind) && this.#text(node, kind),
      (isField || (!node.name && kind !== 'generic')) && this.#label(node),
      !node.name &&
        kind !== 'generic' &&
        app.get<string>(path, 'Accessible.Description').then((description) => Object.assign(node, { description })),
    ]);
    if (kind === 'combobox' && !node.text?.replaceAll('\ufffc', '')) node.text = await this.#chosenOption(path);
    if (kind === 'combobox' && !node.text && (await hasStaleName(app, node))) node.name = '';
  }

  async #text(node: RawNode, kind: string): Promise<void> {
    const app = this.#app;
    const { path } = node;
    const isGauge = kind === 'slider' || kind === 'progressbar';
    // A password is known by having a length, so it must get one in any case.
    if (node.role !== role.password && !(await offers(app, path, isGauge ? 'Value' : 'Text'))) return;
    // GTK 4 would give the password itself.
    const isCounted = isGtk4(app.toolkit); // It also takes no -1 for the end.
    const length =
      isCounted || node.role === role.password || has(node, state.multiLine)
        ? await app.get<number>(path, 'Text.CharacterCount')
        : 0;
    const end = isCounted || (length ?? 0) > maxTextCharacters ? Math.min(length ?? 0, maxTextCharacters) : -1;
    if (node.role === role.password) node.length = length ?? 0;
    else if (isGauge) node.text = (await app.get<number>(path, 'Value.CurrentValue'))?.toString();
    else node.text = await app.call<string>(path, 'Text.GetText', 'ii', 0, end);
    if (kind !== 'textbox' || has(node, state.multiLine) || !(await isMasked(app, node))) return;
    node.length = Array.from(node.text ?? '').length;
    node.text = undefined;
  }

  /** The list of a closed combo box is not shown, so the walk does not reach its selected option. */
  async #chosenOption(path: string): Promise<string | undefined> {
    const app = this.#app;
    const [list] = (await app.call<Address[]>(path, 'Accessible.GetChildren')) ?? [];
    for (const holder of list ? [path, list[1]] : [path]) {
      if (!(await offers(app, holder, 'Selection'))) continue;
      const [, chosen = nullPath] = (await app.call<Address>(holder, 'Selection.GetSelectedChild', 'i', 0)) ?? [];
      if (chosen !== nullPath) return app.get<string>(chosen, 'Accessible.Name');
    }
    return undefined;
  }

  async #label(node: RawNode): Promise<void> {
    const relations = await this.#app.call<[number, Address[]][]>(node.path, 'Accessible.GetRelationSet');
    const label = relations?.find(([type]) => type === labelledByRelation)?.[1][0];
    if (label) node.labelledBy = await this.#app.get<string>(label[1], 'Accessible.Name');
  }
}

export async function walkApps(bus: AccessibilityBus, options: WalkOptions): Promise<RawApp[]> {
  const { apps, startedAt } = await bus.roll();
  const isSpare = (app: App): boolean => !app.isListed && apps.some(({ pid, isListed }) => isListed && pid === app.pid);
  const read = async (app: App): Promise<RawApp[]> => {
    const { name, pid } = app;
    const responds = await app.responds();
    if (!app.isListed && !app.toolkit && (responds || !hasBridge(pid))) return [];
    const windows = responds
      ? await new Walk(app, options).windows().catch((error: unknown) => {
          if (!(error instanceof NotAnswering)) throw error;
          return undefined;
        })
      : undefined;
    // If the bus ended meanwhile, this is only a part of the tree.
    return [bus.known(name) === app ? { name, pid, toolkit: app.toolkit, windows } : lostApp(pid)];
  };
  const found = await Promise.all(apps.filter((app) => options.pids.includes(app.pid) && !isSpare(app)).map(read));
  const missing = [...new Set(options.pids)].filter((pid) => !found.flat().some((app) => app.pid === pid));
  return [...found.flat(), ...missing.filter((pid) => hasLostTree(pid, startedAt)).map(lostApp)];
}

/** What a web page draws at a point, and then its parents. Only the page knows what covers what within it. */
export async function pathsAt(bus: AccessibilityBus, [name, page]: Address, { x, y }: Point): Promise<string[]> {
  const app = bus.known(name);
  const follow = async (
    from: string,
    step: (path: string) => Promise<Address | undefined> | undefined,
  ): Promise<string[]> => {
    const paths = [from];
    while (paths.length < maxDepth) {
      const [, next = nullPath] = (await step(paths.at(-1) ?? from)) ?? [];
      if (next === nullPath || next === page || paths.includes(next)) break;
      paths.push(next);
    }
    return paths;
  };
  const deepest =
    (await follow(page, (path) => app?.call(path, 'Component.GetAccessibleAtPoint', 'iiu', x, y, 0))).at(-1) ?? page;
  return deepest === page ? [] : follow(deepest, (path) => app?.get(path, 'Accessible.Parent'));
}

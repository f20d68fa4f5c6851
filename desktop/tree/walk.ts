// Reads one app's tree: many calls at once, and only as far as things are shown.
import { area, contains, intersection, type Point, type Rect } from '../../base/geometry.ts';
import { ariaRole, listRoles } from '../../protocol/roles.ts';
import { withoutGhosts, withoutUndrawnTwins } from '../quirks/ghosts.ts';
import { isLostViewport, isShownUnawares, keyRows, makesRowsAnew, needsPopupToOpen } from '../quirks/states.ts';
import { isGtk4, isQt, isSwing } from '../quirks/toolkits.ts';
import { has, type RawApp, type RawNode, role, setState, type Slot, state } from './atspi.ts';
import { type AccessibilityBus, type Address, type App, NotAnswering, nullPath } from './bus.ts';
import { listChildren } from './children.ts';
import { readDetails } from './details.ts';
import { childAt, extentsOf } from './large.ts';
import { hasBridge, hasLostTree, lostApp } from './lost.ts';

export type WalkOptions = {
  /** Only apps with one of these process ids. */
  pids: number[];
  /** Also what has been scrolled out of view. */
  offscreen?: boolean;
  /** Also every object's description and id. */
  everything?: boolean;
  /** Some menu or list is open in a window of its own. */
  hasPopups?: boolean;
};

const maxNodes = 40_000;
const maxDepth = 100;
const fewChildren = 10;

type Place = {
  depth: number;
  scrolls: boolean;
  inPage: boolean;
  parent?: RawNode;
  /** The box of the parent, if that is a scroll pane, and that of the nearest one above. */
  pane?: Rect;
  port?: Rect;
  /** Its siblings are many, and whatever lies outside this is left out. */
  sieve?: Rect;
};

class Walk {
  readonly #app: App;
  readonly #options: Omit<WalkOptions, 'pids'>;
  readonly #seen = new Set<string>();

  constructor(app: App, options: Omit<WalkOptions, 'pids'>) {
    this.#app = app;
    this.#options = options;
  }

  async windows(): Promise<RawNode[]> {
    const tops = (await this.#app.call<Address[]>(this.#app.root[1], 'Accessible.GetChildren')) ?? [];
    // One after the other: GTK lists an open menu both under its item and as a later window, and the first counts.
    const windows: RawNode[] = [];
    // A popup is announced after what it holds, and must be read before that.
    const announced = this.#options.hasPopups ? [...this.#app.announced].toReversed() : [];
    for (const top of [...tops.map(([, path]) => path), ...announced]) {
      const window = await this.#node(top, { depth: 0, scrolls: false, inPage: false });
      if (window) windows.push(window);
    }
    return windows;
  }

  /** One object, whether it is shown or not. */
  async one(path: string, inPage: boolean): Promise<RawNode | undefined> {
    const states = await this.#app.call<number[]>(path, 'Accessible.GetState');
    if (!states || has({ states }, state.defunct)) return undefined;
    return this.#read(path, states, { depth: 1, scrolls: false, inPage });
  }

  async #node(path: string, place: Place, slot?: Slot): Promise<RawNode | undefined> {
    if (path === nullPath || this.#seen.has(path)) return undefined;
    if (this.#seen.size >= maxNodes || place.depth > maxDepth)
      return void Object.assign(place.parent ?? {}, { isCut: true });
    this.#seen.add(path);
    const app = this.#app;
    const { sieve, pane, parent } = place;
    if (sieve && !intersection(await extentsOf(app, path), sieve)) return undefined;
    const states = (await app.call<number[]>(path, 'Accessible.GetState')) ?? [];
    const isLost = pane && (await isLostViewport(app, path, states));
    if (isLost || (await isShownUnawares(app, path, states, parent))) setState(states, state.showing);
    if (!has({ states }, state.showing) && !(await this.#isWanted(path, states, place, slot))) return undefined;
    const node = await this.#read(path, states, place, isLost ? pane : undefined);
    return node && Object.assign(node, { slot });
  }

  /** Whether something that is not showing is read all the same. */
  async #isWanted(
    path: string,
    states: number[],
    { depth, scrolls, inPage, parent }: Place,
    slot?: Slot,
  ): Promise<boolean> {
    const app = this.#app;
    const { offscreen } = this.#options;
    // Qt calls a row that is scrolled away invisible. One that the app has hidden has no size.
    if (offscreen && slot && isQt(app.toolkit)) return area(await extentsOf(app, path)) > 0;
    // A branch of a Swing tree that has scrolled away holds rows that have not.
    if (isSwing(app.toolkit) && has({ states }, state.expanded)) return true;
    const isRow =
      parent && (listRoles.has(ariaRole(parent.role)) || (parent.role === role.label && has(parent, state.expanded)));
    if (offscreen && isRow && isSwing(app.toolkit)) return true;
    // Qt Quick does so with whatever lies beyond its window.
    if (offscreen && parent && depth > 1 && isQt(app.toolkit) && ariaRole(parent.role) === 'generic') {
      const box = await extentsOf(app, path);
      return area(box) > 0 && !contains(parent.box, box);
    }
    if (!has({ states }, state.visible)) return false;
    // GTK 4.8 may not even call an open dialog showing, nor give it a window's role.
    if (isGtk4(app.toolkit))
      return (
        depth > 0 ||
        has({ states }, state.modal) ||
        /^(window|dialog|alert)$/.test(ariaRole((await app.call<number>(path, 'Accessible.GetRole')) ?? 0))
      );
    if (offscreen && scrolls) return true;
    // A wrapper that has no size, or lies out of view, may hold something that is showing.
    if (!inPage || !parent) return false;
    const isAmongFew = has(parent, state.showing) && (parent.childCount ?? 0) <= fewChildren;
    return isAmongFew || area(await extentsOf(app, path)) === 0;
  }

  async #read(path: string, states: number[], place: Place, known?: Rect): Promise<RawNode | undefined> {
    const app = this.#app;
    const [number = 0, name = '', childCount = 0, box] = await Promise.all([
      app.call<number>(path, 'Accessible.GetRole'),
      app.get<string>(path, 'Accessible.Name'),
      app.get<number>(path, 'Accessible.ChildCount'),
      known ?? extentsOf(app, path),
    ]);
    const node: RawNode = { path, role: number, states, name, box, childCount, children: [] };
    const { parent, inPage } = place;
    // GTK 4.8 calls what has never been drawn visible too.
    if (parent && isGtk4(app.toolkit) && box.width === 0 && box.height === 0) return undefined;
    const kind = ariaRole(number);
    const pane = number === role.scrollPane ? box : undefined;
    const isBackTab = number === role.tab && !has(node, state.selected);
    const below = {
      depth: place.depth + 1,
      scrolls:
        !isBackTab &&
        (place.scrolls ||
          pane !== undefined ||
          kind === 'document' ||
          listRoles.has(kind) ||
          (kind === 'menu' && parent?.role === role.comboBox)),
      parent: node,
      pane,
      port: pane ?? place.port,
      inPage: inPage || number === role.webDocument,
    };
    const details = readDetails(app, node, { childCount, inPage, parent, everything: this.#options.everything });
    [node.children] = await Promise.all([this.#children(node, childCount, below), details]);
    return node;
  }

  async #children(node: RawNode, count: number, place: Place): Promise<RawNode[]> {
    if (count === 0) return [];
    const app = this.#app;
    const { offscreen = false, hasPopups } = this.#options;
    if (hasPopups === false && !offscreen && needsPopupToOpen(node, app.toolkit)) return [];
    const isList = listRoles.has(ariaRole(node.role)) && !place.inPage;
    const inView = (place.port && intersection(node.box, place.port)) ?? node.box;
    const listing = await listChildren(app, node, { count, isList, offscreen, inView });
    if ('cells' in listing) return listing.cells;
    const nodes = listing.children.map(({ path, slot }) => this.#node(path, { ...place, sieve: listing.sieve }, slot));
    const read = (await Promise.all(nodes)).filter((child) => child !== undefined);
    if (isList && makesRowsAnew(app.toolkit, ariaRole(node.role))) keyRows(node.path, read);
    if (!isGtk4(app.toolkit)) return read;
    return isList ? withoutGhosts(app, node, read) : withoutUndrawnTwins(app, read);
  }
}

export type Handle = { address: Address; inPage: boolean };

/** Each object with what it holds, or nothing if it has gone. */
export function readObjects(bus: AccessibilityBus, handles: Handle[]): Promise<(RawNode | undefined)[]> {
  const read = async ({ address: [name, path], inPage }: Handle): Promise<RawNode | undefined> => {
    const app = bus.known(name);
    return app && new Walk(app, {}).one(path, inPage).catch(unlessSilent);
  };
  return Promise.all(handles.map(read));
}

function unlessSilent(error: unknown): undefined {
  if (!(error instanceof NotAnswering)) throw error;
  return undefined;
}

export async function walkApps(bus: AccessibilityBus, options: WalkOptions): Promise<RawApp[]> {
  const { apps, startedAt } = await bus.roll();
  const isSpare = (app: App): boolean => !app.isListed && apps.some(({ pid, isListed }) => isListed && pid === app.pid);
  const read = async (app: App): Promise<RawApp[]> => {
    const { name, pid } = app;
    const responds = await app.responds();
    if (!app.isListed && !app.toolkit && (responds || !hasBridge(pid))) return [];
    if (isQt(app.toolkit)) await bus.listen();
    const windows = responds ? await new Walk(app, options).windows().catch(unlessSilent) : undefined;
    // If the bus ended meanwhile, this is only a part of the tree.
    return [bus.known(name) === app ? { name, pid, toolkit: app.toolkit, windows } : lostApp(pid)];
  };
  const found = await Promise.all(apps.filter((app) => options.pids.includes(app.pid) && !isSpare(app)).map(read));
  const missing = [...new Set(options.pids)].filter((pid) => !found.flat().some((app) => app.pid === pid));
  return [...found.flat(), ...missing.filter((pid) => hasLostTree(pid, startedAt)).map(lostApp)];
}

/** What a web page or a window draws at a point, and then its parents. Only its app knows what covers what within it. */
export async function pathsAt(bus: AccessibilityBus, [name, page]: Address, point: Point): Promise<string[]> {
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
  const into = async (path: string): Promise<Address | undefined> =>
    app && [name, (await childAt(app, path, point)) ?? nullPath];
  const deepest = (await follow(page, into)).at(-1) ?? page;
  return deepest === page ? [] : follow(deepest, (path) => app?.get(path, 'Accessible.Parent'));
}

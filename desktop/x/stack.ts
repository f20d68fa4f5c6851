// What lies where on the screen, and on top of what.
import { intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import { ifStillThere, type XConnection } from './connection.ts';
import { viewable, type WindowInfo, type Windows } from './windows.ts';

export type PlacedWindow = WindowInfo & {
  pid: number;
  content: Rect;
  /** With the window manager's decoration, and without a shadow that the app draws. */
  frame: Rect;
  active: boolean;
  minimized: boolean;
  isDialog: boolean;
  modal: boolean;
  /** The window that it is a dialog of, or 0. */
  owner: number;
};

/** `box` is the part of `bounds` that is on the screen. */
type Popup = { pid: number; box: Rect; bounds: Rect; isTooltip: boolean };

/** `windows` has the topmost first. */
export type Stack = { windows: PlacedWindow[]; popups: Popup[]; tooltips: Rect[]; docks: Rect[] };

async function place(x: XConnection, windows: Windows, info: WindowInfo, active: number): Promise<PlacedWindow[]> {
  const { id } = info;
  const [content, shown, [pid = 0], isDialog, states, modalState, [owner = 0], border, shadow] = await Promise.all([
    windows.bounds(id),
    windows.isShown(id),
    x.pids(id),
    windows.isDialog(id),
    x.numbers(id, '_NET_WM_STATE'),
    x.atom('_NET_WM_STATE_MODAL'),
    x.numbers(id, 'WM_TRANSIENT_FOR'),
    x.numbers(id, '_NET_FRAME_EXTENTS'),
    x.numbers(id, '_GTK_FRAME_EXTENTS'),
  ]);
  if (!content) return [];
  const [left = 0, right = 0, top = 0, bottom = 0] = [0, 1, 2, 3].map(
    (side) => (border[side] ?? 0) - (shadow[side] ?? 0),
  );
  const frame = {
    x: content.x - left,
    y: content.y - top,
    width: content.width + left + right,
    height: content.height + top + bottom,
  };
  return [
    {
      ...info,
      pid,
      content,
      frame,
      active: id === active,
      minimized: !shown,
      isDialog,
      modal: states.includes(modalState),
      owner,
    },
  ];
}

export async function popupsOf(x: XConnection, windows: Windows): Promise<Popup[]> {
  const { children } = await x.request('QueryTree', x.root);
  const found = await Promise.all(
    children.map(async (id) => {
      const attributes = await ifStillThere(x.request('GetWindowAttributes', id));
      if (attributes?.mapState !== viewable || !attributes.overrideRedirect) return [];
      const [bounds, isTooltip, [pid = 0]] = await Promise.all([
        windows.bounds(id),
        windows.hasType(id, 'TOOLTIP', 'DND'),
        x.pids(id),
      ]);
      const box = bounds && intersection(bounds, wholeOf(x.size));
      return box && box.width > 1 ? [{ pid, box, bounds, isTooltip }] : [];
    }),
  );
  return found.flat();
}

export async function readStack(x: XConnection, windows: Windows): Promise<Stack> {
  const [list, active, popups, docks] = await Promise.all([
    windows.list(),
    windows.active(),
    popupsOf(x, windows),
    windows.docks(),
  ]);
  const placed = await Promise.all(list.toReversed().map((info) => place(x, windows, info, active)));
  const tooltips = popups.filter(({ isTooltip }) => isTooltip).map(({ box }) => box);
  return { windows: placed.flat(), popups: popups.filter(({ isTooltip }) => !isTooltip), tooltips, docks };
}

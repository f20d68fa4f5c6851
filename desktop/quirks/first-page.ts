// Firefox gives a page its place only once it has been asked for it, so the first snapshot has none in view.
import { poll } from '../../base/poll.ts';
import { descendants, type Snapshot, type UiWindow } from '../tree/node.ts';
import type { TreeReader } from '../tree/snapshot.ts';
import { isFirefox } from './toolkits.ts';

const buildLimitMs = 5000;
/** The processes that have had their time. A window may have no page at all. */
const awaited = new WeakMap<TreeReader, Set<number>>();

const hasPage = (window: UiWindow): boolean => descendants(window).some(({ page, view }) => page && view);

/** A snapshot for a caller that cannot look again later. */
export async function snapshotWithPages(reader: TreeReader, options: { offscreen?: boolean }): Promise<Snapshot> {
  let snapshot = await reader.snapshot({ ...options, mayReuse: true });
  const known = awaited.get(reader) ?? new Set();
  awaited.set(reader, known);
  const fresh = snapshot.windows.filter(
    ({ toolkit = '', pid, minimized }) => isFirefox(toolkit) && !minimized && !known.has(pid),
  );
  const pids = new Set(fresh.map(({ pid }) => pid));
  for (const pid of pids) known.add(pid);
  const isBuilt = (): boolean =>
    pids.values().every((pid) => snapshot.windows.some((window) => window.pid === pid && hasPage(window)));
  const lookAgain = async (): Promise<boolean> => {
    snapshot = await reader.snapshot(options);
    return isBuilt();
  };
  if (!isBuilt()) await poll(lookAgain, { timeoutMs: buildLimitMs });
  return snapshot;
}

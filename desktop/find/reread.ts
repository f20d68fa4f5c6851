// Some controls that a look has found, as they are now.
import type { Machine } from '../machine.ts';
import type { UiNode } from '../tree/node.ts';
import { Finder } from './finder.ts';
import { doubtAboutExtent, isSeenRef, seenIn } from './seen.ts';

async function seeAgain(machine: Machine, refs: string[]): Promise<UiNode[]> {
  const [sight, tree] = await Promise.all([machine.sight(), machine.tree()]);
  const snapshot = await tree.snapshot({ read: () => [] });
  const ids = new Set(refs.map((ref) => sight.windowOf(ref)));
  const windows = snapshot.windows.filter(({ id }) => ids.has(id));
  await new Finder(machine).reveal(windows, snapshot);
  const hits = windows.flatMap((window) =>
    seenIn(window)
      .filter(({ ref }) => refs.includes(ref))
      .map((node) => ({ node, window })),
  );
  for (const { node, window } of hits) {
    await sight.confirm(node);
    node.unsure ??= doubtAboutExtent(node, {}, window);
  }
  return hits.map(({ node }) => node);
}

export async function reread(machine: Machine, refs: string[]): Promise<(UiNode | undefined)[]> {
  const [inTree, seen] = await Promise.all([
    machine.tree().then((tree) => tree.reread(refs)),
    refs.some(isSeenRef) ? seeAgain(machine, refs.filter(isSeenRef)) : [],
  ]);
  return refs.map((ref, index) => inTree[index] ?? seen.find((node) => node.ref === ref));
}

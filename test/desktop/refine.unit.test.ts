import { expect, test } from 'vitest';
import type { Rect } from '../../base/geometry.ts';
import { type RawNode, role, state } from '../../desktop/tree/atspi.ts';
import { refine } from '../../desktop/tree/refine.ts';

const rect = (x: number, y: number, width: number, height: number) => ({ x, y, width, height });

function node(number: number, name: string, box: Rect, ...children: RawNode[]): RawNode {
  return { path: name, role: number, name, box, children, states: [(1 << state.showing) | (1 << state.enabled)] };
}

// The state comes from a race at start-up, which a real app cannot be made to lose.
test('a Swing window that is wrong about its place is read where X has it, and its popup where that is', () => {
  const popup = rect(410, 600, 90, 40);
  const pane = node(
    role.rootPane,
    '',
    rect(405, 227, 478, 327),
    node(role.label, 'Supplier', rect(411, 235, 64, 15)),
    node(role.menu, 'Actions', popup),
  );
  const nodes = refine(node(23, 'Form', rect(-1, -1, -1, -1), pane), rect(1, 28, 478, 327), {
    app: { name: ':1.1', pid: 1, toolkit: 'j2se-access-bridge 1.0' },
    screen: rect(0, 0, 1280, 800),
    popups: [popup],
    refOf: String,
    scrub: String,
    unread: [],
  });
  expect(nodes.map(({ view }) => view)).toEqual([rect(7, 36, 64, 15), popup]);
});

// A desktop with one form, in memory. The client's rules can be tested on it in milliseconds, and at exact moments.
import sharp from 'sharp';
import { DeskhandError } from '../../base/errors.ts';
import { contains } from '../../base/geometry.ts';
import { unlessAborted } from '../../base/poll.ts';
import { Control } from '../../desktop/control.ts';
import { selectNodes } from '../../desktop/find/select.ts';
import { stateOf, type UiNode, type UiWindow } from '../../desktop/tree/node.ts';
import { describeNode } from '../../desktop/tree/render.ts';
import type { Action } from '../../protocol/actions.ts';
import type { Computer } from '../../protocol/computer.ts';

export type Widget = Partial<UiNode> & {
  role: string;
  onClick?(): void;
  onLeave?(): void;
  onType?(text: string): string;
};

const size = { width: 800, height: 600 };
const png = await sharp({ create: { ...size, channels: 3, background: 'white' } })
  .png()
  .toBuffer();
const picture = { ...size, png };

export class MemoryComputer implements Computer {
  readonly size = size;
  readonly control = new Control();
  /** Every input that the form has got. */
  readonly received: Action[] = [];
  readonly nodes: (UiNode & Widget)[] = [];
  readonly apps: object[] = [];
  /** Why the form cannot be seen. */
  doubt: { code: string; message: string } | undefined;
  /** Told of each look, before it is answered. */
  onLook = (_count: number): unknown => undefined;
  #looks = 0;
  #inputs = 0;
  #isAllSelected = false;

  constructor(...widgets: Widget[]) {
    for (const widget of widgets) this.add(widget);
  }

  /** Each widget lies below the last. */
  add(widget: Widget) {
    const box = { x: 0, y: 20 * this.nodes.length, width: 100, height: 20 };
    const field = widget.role === 'textbox' && { value: '', editable: true };
    const own = { ref: `e${this.nodes.length}`, name: '', path: '', box, view: box, children: [] };
    this.nodes.push(Object.assign(widget, { ...own, ...field, ...widget }));
  }

  #focus(next?: Widget) {
    const last = this.nodes.find((node) => node.focused);
    for (const node of this.nodes) node.focused = node === next;
    if (last !== next) last?.onLeave?.();
  }

  #perform(action: Action) {
    this.received.push(action);
    const focused = this.nodes.find((node) => node.focused);
    if (action.type === 'key') this.#isAllSelected = action.keys === 'ctrl+a';
    if (action.type === 'key' && focused && action.keys.endsWith('Tab'))
      this.#focus(this.nodes[this.nodes.indexOf(focused) + (action.keys === 'Tab' ? 1 : -1)]);
    if (action.type === 'type' && focused) {
      const text = action.text ?? '';
      focused.value = (this.#isAllSelected ? '' : focused.value) + (focused.onType?.(text) ?? text);
      this.#isAllSelected = false;
    }
    if (action.type !== 'click') return;
    this.#focus(this.nodes.find(({ box }) => contains(box, { x: action.x ?? 0, y: action.y ?? 0 })));
    this.nodes.find((node) => node.focused)?.onClick?.();
  }

  act: Computer['act'] = async ({ actions, epoch = this.control.epoch, screenshot }, { aside } = {}) => {
    this.control.assertAgent();
    if (epoch !== this.control.epoch) throw new DeskhandError('stale_epoch', 'A person has been here.');
    for (const action of actions) this.#perform(action as Action);
    if (!aside) this.#inputs += actions.length;
    const results = actions.map(() => ({ status: 'ok' as const }));
    return { ok: true, epoch, results, screen: 'changed', screenshot: screenshot ? picture : undefined };
  };

  readonly #answers = {
    look: async ({ target }) => {
      await this.onLook(++this.#looks);
      this.control.assertAgent();
      const window = { name: 'Form', children: this.doubt ? [] : this.nodes } as UiWindow;
      const matches = selectNodes([{ node: window, window }], target, false).map(({ node }) => ({
        ...node,
        title: describeNode(node),
        inWindow: 'Form',
        windowId: 1,
        holders: [],
        source: 'tree',
        text: node.value ?? node.name,
        point: { x: node.box.x + 5, y: node.box.y + 5 },
      }));
      const facts = { calm: true, panes: [], nearest: [], windows: ['"Form"'], searched: 1, doubt: this.doubt };
      return { ...facts, count: matches.length, matches, epoch: this.control.epoch, inputs: this.#inputs };
    },
    peek: ({ refs }) => {
      this.control.assertAgent();
      const controls = refs.map((ref) =>
        structuredClone(stateOf(this.nodes.find((node) => node.ref === ref) as UiNode)),
      );
      return { controls, activeWindow: 1, popups: 0, locale: 'en-US', epoch: this.control.epoch, inputs: this.#inputs };
    },
    context: ({ points }) => ({
      windows: [{ id: 1, title: 'Form', isDialog: false, active: true, command: [] }],
      points: points.map((point) => {
        const { ref, role, name } = this.nodes.find(({ box }) => contains(box, point)) ?? {};
        return { window: 1, ref, role, name, target: { role, name } };
      }),
    }),
    focus: () => this.nodes.find(({ focused }) => focused) ?? null,
    windows: () => [{ id: 1, title: 'Form', active: true }],
    activate: () => undefined,
    apps: () => this.apps,
    guards: () => ({ guards: {}, secrets: [], matchedRules: [], position: 0, isAsking: false }),
    scrub: ({ text }) => text,
    typed: () => [],
  };

  query: Computer['query'] = (name, args, signal) => unlessAborted(Promise.resolve(this.#answers[name](args)), signal);
  observe = async () => ({ picture, unsteady: [], activeWindow: 1, epoch: this.control.epoch });
  untilHandedBack: Computer['untilHandedBack'] = (since, signal) => this.control.untilAgent(since, signal);
  ask = async () => ({ decision: 'unanswered' as const });
  claim = async () => ({ [Symbol.asyncDispose]: async () => undefined });
  release = async () => undefined;
  close = async () => undefined;
}

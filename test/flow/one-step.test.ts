// A heal counts only if it did the step that had failed: not less, not more, and not in another row.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { Healer } from '../../flow/heal.ts';
import { loadFlow } from '../../flow/load.ts';
import { runSteps } from '../../flow/steps.ts';
import { Desktop } from '../../library/desktop.ts';
import { button, inRow, label, role, type Sight, text } from '../../scripts/benchmarks/other-rows/moves.ts';
import type { ScriptedReply } from '../providers/index.ts';
import { fixture, readIfThere } from '../support/files.ts';
import { modelThat } from './in-memory.ts';
import { project } from './project.ts';

let computer: LocalComputer;
let desktop: Desktop;

beforeAll(async () => {
  computer = await LocalComputer.launch({});
  desktop = await Desktop.on(computer, { timeout: 30_000 });
});
afterAll(() => computer?.close());

/** The model clicks each sight, and types each text. */
async function heal(steps: string[], moves: (Sight | string)[]) {
  const folder = project({ 'flow.yaml': `vars: { order: A-1 }\nsteps:\n- ${steps.join('\n- ')}` });
  await desktop.reset();
  await desktop.open(['/usr/bin/python3', fixture('shipping-gtk.py'), join(folder, 'log')]);
  const replyTo = async (move: Sight | string): Promise<ScriptedReply> => {
    if (typeof move === 'string') return { calls: [{ type: 'type', text: move }] };
    const { x, y, width, height } = await move(desktop).boundingBox();
    return { calls: [{ type: 'click', x: x + (width >> 1), y: y + (height >> 1) }] };
  };
  await modelThat(...moves.map((move) => () => replyTo(move)));
  const flow = await loadFlow(join(folder, 'flow.yaml'));
  const healer = new Healer(flow, { out: folder, heal: true });
  const variables = new Map(Object.entries(flow.vars));
  const { failed } = await runSteps(flow.steps, { desktop, variables, secrets: [], folder, healer });
  return {
    error: failed && `${failed.error.code} ${failed.error.message.split('\n').at(-1)}`,
    patch: healer.healings.flatMap((healing) => healing.steps),
    stored: readIfThere(join(folder, 'log'))?.trim().split('\n') ?? [],
  };
}

const save = 'click: { role: button, name: Save, timeoutMs: 0 }';
const send = 'click: { role: button, name: Send, row: "${order}", timeoutMs: 0 }';
const print = 'click: { role: button, name: Print }';
const [order, archive] = [text('Order'), role('menuitem', 'Archive')];

test.each([
  ['a button in its own row', [send], [inRow('A-1', 'button')], ['ship A-1'], /^click: .*Ship.*row: "\$\{order\}"/],
  ['a button in a fixed row', [send.replace('${order}', 'A-2')], [inRow('A-2', 'button')], ['ship A-2'], /row: A-2/],
  ['a button that has moved into a menu', [save], [order, archive], ['archive'], /^menu: .*Order, Archive/],
  [
    "a field, which gets the flow's value and not the model's",
    ['fill: { label: Remark, value: fragile, timeoutMs: 0 }', 'click: Book'],
    [label('Note'), 'made up'],
    ['book |fragile'],
    /^fill: \{ label: Note, value: fragile \}$/,
  ],
])('a model may heal %s', async (_what, steps, moves, stored, patch) => {
  const healed = await heal(steps, moves);
  expect({ ...healed, patch: healed.patch.join('\n') }).toEqual({ stored, patch: expect.stringMatching(patch) });
});

test.each([
  ['works in another row', [send], [inRow('A-10', 'button')], 'in a row that the step does not name'],
  ['presses twice', [save], [button('Book'), label('Note'), button('Book')], 'more than the step'],
  ['goes on to the next step', [save, print], [button('Book'), button('Print')], 'more than the step'],
  ['does the next step in its place', [save, print], [button('Print')], 'which is the step in line 4'],
  [
    'fills the field and submits',
    ['fill: { label: Remark, value: a, timeoutMs: 0 }'],
    [label('Note'), 'a', button('Book')],
    'more than the step',
  ],
  ['deletes', [save], [button('Delete all')], 'Delete all'],
  ['clicks a caption', [save], [text('Carrier')], 'changed nothing'],
  ['only opens a menu', [save], [order], ''],
  ['only opens a menu that is not in the tree', [save, print], [button('More')], 'opened a menu'],
  ['leaves a question open', [save], [button('Publish')], 'left the dialog "Notice" open'],
])('a heal is refused if the model %s', async (_what, steps, moves, why) => {
  const { error, patch } = await heal(steps, moves);
  expect([error, patch]).toEqual([expect.stringMatching(`^not_healed The model .*${why}`), []]);
});

test('closing a notice is not the step, and becomes a branch if the step follows', async () => {
  const steps = ['fill: { label: Carrier, value: Slow }', 'click: Check', 'expect: takes a week', save];
  expect(await heal(steps, [button('OK')])).toMatchObject({ error: expect.stringMatching(/^not_found/), stored: [] });
  expect(await heal(steps, [button('OK'), button('Book')])).toEqual({
    stored: ['book Slow|'],
    patch: [expect.stringMatching(/^click: .*Book/), expect.stringMatching(/if: .*takes a week.*OK/)],
  });
});

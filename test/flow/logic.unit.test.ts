// Branches, loops, values and whenever, on a form in memory.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Healer } from '../../flow/heal.ts';
import { loadFlow } from '../../flow/load.ts';
import { applyHealing } from '../../flow/patch.ts';
import { describeHealing } from '../../flow/report/words.ts';
import type { RowVariables } from '../../flow/scope.ts';
import { problemsOf } from '../../flow/source.ts';
import { MemoryComputer, type Widget } from '../support/memory-computer.ts';
import { modelThat, start } from './in-memory.ts';
import { project } from './project.ts';

const field = (label: string, value = ''): Widget => ({ role: 'textbox', label, value });

async function outcome(text: string, ...widgets: Widget[]) {
  const computer = new MemoryComputer(...widgets);
  const { run, variables } = await start({ 'flow.yaml': text }, computer);
  return { ...(await run()), computer, values: Object.fromEntries(variables) };
}

const decides = (check: string) =>
  `steps:\n  - if: ${check}\n    then: [set: { way: then }]\n    else: [set: { way: else }]`;

test.each([
  ['Saved', 'then'],
  ['Refused', 'else'],
  ['{ text: Saved, visible: false }', 'else'],
  ['{ label: State, value: Open }', 'then'],
  ['{ label: State, value: Closed }', 'else'],
  ['{ role: textbox, count: 2 }', 'else'],
  ['{ expr: "1 < 2" }', 'then'],
])('if: %s takes %s', async (check, way) => {
  const { values } = await outcome(decides(check), { role: 'text', name: 'Saved' }, field('State', 'Open'));
  expect(values.way).toBe(way);
});

test.each([
  ['{ label: Stat, value: Open }', 'not_found'],
  ['{ role: button, enabled: true }', 'ambiguous'],
  ['{ role: text, checked: true }', 'timeout'],
  ['{ expr: "1 + 1" }', 'bad_expression'],
])('if: %s cannot be told, and takes neither branch', async (check, code) => {
  const widgets = ['One', 'Two'].map((name) => ({ role: 'button', name }));
  const { values, failed } = await outcome(decides(check), ...widgets, { role: 'text', name: 'Saved' });
  expect([values, failed?.error.code]).toEqual([{}, code]);
});

test('what cannot be seen is not absent', async () => {
  const computer = new MemoryComputer();
  computer.doubt = { code: 'not_responding', message: 'it is frozen' };
  const { run, variables } = await start({ 'flow.yaml': decides('Saved') }, computer);
  expect([(await run()).failed?.error.code, variables.size]).toEqual(['not_responding', 0]);
});

test.each([
  ['Acme Ltd', '', undefined],
  ['Acme, Inc.', '', undefined],
  ['Acme-West', '', undefined],
  ['Acme Ltd', ', exact: true', 'else'],
  ['Acme Ltd', ', exact: false', 'then'],
  ['Supplier: Acme', '', 'then'],
])('a name within %j%s gives %s', async (name, exact, way) => {
  const { values } = await outcome(`vars: { who: Acme }\n${decides(`{ text: "\${who}"${exact} }`)}`, {
    role: 'text',
    name,
  });
  expect(values.way).toBe(way);
});

function pager(): Widget[] {
  const page = field('Page', '1');
  return [page, { role: 'button', name: 'Next', onClick: () => (page.value = String(Number(page.value) + 1)) }];
}

test.each([
  [1, 0],
  [4, 3],
])('repeat checks first, and reaches page %i in %i passes, which is its max', async (page, passes) => {
  const text = `steps:\n  - repeat: [click: Next]\n    until: { label: Page, value: ${page} }\n    max: 3`;
  const { failed, computer } = await outcome(text, ...pager());
  expect([failed, computer.received.length]).toEqual([undefined, passes]);
});

test('a repeat that reaches its max fails, by default after 100 passes', async () => {
  const { failed, computer } = await outcome('steps:\n  - repeat: [click: Next]\n    until: Done', ...pager());
  expect([failed?.error.code, failed?.step.place.line, computer.received.length]).toEqual(['loop_limit', 2, 100]);
});

const orders = `steps:
  - set:
      orders: { expr: '[{"No.": "A", "lines": [1, 2]}, {"No.": "B", "lines": [3, 4]}]' }
      seen: ""
  - each: orders
    as: order
    steps:
      - each: order.lines
        as: line
        steps:
          - set: { seen: "\${seen}\${order.No.}\${line} " }
          - expect: { expr: line < 3 }`;

test('a failure in loops is named by its line and its passes, and items do not outlive their loop', async () => {
  const { failed, values, results } = await outcome(orders);
  expect(failed).toMatchObject({
    passes: [2, 1],
    step: { place: { line: 12 } },
    error: { message: expect.stringContaining('3 < 3') },
  });
  expect(values).toEqual({ orders: expect.any(Array), seen: 'A1 A2 B3 ' });
  expect(results.at(-1)).toMatchObject({ depth: 2, path: ['steps', 1, 'steps', 0, 'steps', 1], passes: [2, 1] });
});

test('a value that looks like an expression or a variable stays text', async () => {
  const text = `steps:
  - read: { label: A, as: a }
  - set: { b: { expr: 'a & "\${a}"' } }
  - fill: { label: B, value: "\${b}" }`;
  const copy = field('B');
  await outcome(text, field('A', '" & $now() & "${b}'), copy);
  expect(copy.value).toBe('" & $now() & "${b}${a}');
});

test('what a fragment sets in a loop comes back up whole', async () => {
  const files = {
    'flow.yaml': 'steps:\n  - use: _a.yaml\n  - set: { n: { expr: $sum(all) } }',
    '_a.yaml':
      'steps:\n  - set: { all: { expr: "[1]" } }\n  - each: all\n    as: one\n    steps: [set: { all: { expr: "[all, one + 1]" } }]',
  };
  const { run, variables } = await start(files, new MemoryComputer());
  await run();
  expect(Object.fromEntries(variables)).toEqual({ all: [1, 2], n: 3 });
});

/** A tip that comes so many times, each with a button of its own. */
function withTips(count: number, ...widgets: Widget[]) {
  const computer = new MemoryComputer(...widgets);
  const tip: Widget = { role: 'button', name: 'Got it' };
  let left = count;
  tip.onClick = () => Object.assign(tip, --left > 0 ? { ref: `${tip.ref}+` } : { name: 'Gone' });
  computer.add(tip);
  return computer;
}
const dismissing = (steps: string, then = '[click: Got it]') => ({
  'flow.yaml': `whenever:\n  - if: Got it\n    then: ${then}\nsteps: ${steps}`,
});

test('whenever deals with each tip before the step goes on, and is listed', async () => {
  const onClick = vi.fn<() => void>();
  const { run } = await start(dismissing('[click: Save]'), withTips(2, { role: 'button', name: 'Save', onClick }));
  const { results } = await run();
  expect(results.map(({ line, kind }) => `${line} ${kind}`)).toEqual(['2 if', '3 click', '2 if', '3 click', '4 click']);
  expect(onClick).toHaveBeenCalledOnce();
});

test('a tip that keeps coming ends the step', async () => {
  const { run } = await start(dismissing('[expect: Anything]'), withTips(Infinity));
  expect((await run()).failed?.error).toMatchObject({ code: 'handler_failed' });
});

test('a step of whenever that fails is the failure, and no reason to skip or heal another', async () => {
  const model = await modelThat();
  const files = dismissing('[click: { text: Save, optional: true }]', '[read: { label: No, as: no }]');
  const { flow, run, folder } = await start(files, withTips(1));
  const { failed } = await run({ healer: new Healer(flow, { out: folder, heal: true }) });
  expect([failed?.step.place.line, failed?.error.code, model.requests]).toEqual([3, 'not_found', []]);
});

test('keys are not sent once whenever has taken the focus from their field', async () => {
  const computer = withTips(1, { ...field('Name'), focused: true });
  const { failed } = await (await start(dismissing('[type: Acme]'), computer)).run();
  expect([failed?.error.code, computer.received.map(({ type }) => type)]).toEqual(['focus_lost', ['click']]);
});

test('a step in a loop is healed once, and patched in its place with its commits', async () => {
  const text = `steps:
  - set: { two: { expr: "[1, 2]" } }
  - each: two
    as: n
    steps:
      - if: { expr: n > 0 }
        then:
          - click: { text: Save, commits: true } # stores
`;
  await modelThat({ calls: [{ type: 'click', x: 5, y: 5 }] });
  const onClick = vi.fn<() => void>();
  const { flow, run, folder } = await start(
    { 'flow.yaml': text },
    new MemoryComputer({ role: 'button', name: 'Book', onClick }),
  );
  const healer = new Healer(flow, { out: folder, heal: true });
  await run({ healer });
  expect(onClick).toHaveBeenCalledTimes(2);
  expect(healer.healings.map(describeHealing)).toEqual([expect.stringContaining('flow.yaml:8 (pass 1): click')]);
  expect(healer.healings.map((each) => applyHealing(text, each))).toEqual([
    text.replace('text: Save', 'role: button, name: Book'),
  ]);
});

test('a heal that runs out of turns advises no flag, as none sets its limit', async () => {
  await modelThat(
    ...Array.from({ length: 8 }, (_, at) => ({ calls: [{ type: 'move' as const, x: 60 * at, y: 300 }] })),
  );
  const { flow, run, folder } = await start(
    { 'flow.yaml': 'steps:\n  - click: Save' },
    new MemoryComputer({ role: 'button', name: 'Book' }),
  );
  const { failed } = await run({ healer: new Healer(flow, { out: folder, heal: true }) });
  expect(failed?.error.message).toMatch(/Out of turns after 8: a heal has a fixed limit, .* --assist\.$/);
});

test('a target that an earlier pass found is not healed when it has gone', async () => {
  const model = await modelThat();
  const next: Widget = { role: 'button', name: 'Next', onClick: () => (next.name = 'Delete all') };
  const { flow, run, folder } = await start(
    { 'flow.yaml': 'steps:\n  - repeat: [click: Next]\n    until: Done' },
    new MemoryComputer(next),
  );
  expect([(await run({ healer: new Healer(flow, { out: folder, heal: true }) })).failed, model.requests]).toMatchObject(
    [{ passes: [2] }, []],
  );
});

test.each([
  [{ decision: 'approved', note: ' 0815 ' }, '0815', undefined],
  [{ decision: 'approved' }, undefined, 'blocked'],
])('ask gives the answer %j as %j', async (answer, value, code) => {
  const computer = Object.assign(new MemoryComputer(), { ask: async () => answer });
  const { run, variables } = await start({ 'flow.yaml': 'steps: [ask: { text: Which?, as: centre }]' }, computer);
  expect([(await run()).failed?.error.code, variables.get('centre')]).toEqual([code, value]);
});

const sender = {
  'flow.yaml':
    'steps:\n  - agent: { task: Read it, as: sender, schema: sender.json }\n  - set: { zip: "${sender.zip}" }',
  'sender.json': '{ "type": "object", "required": ["zip"], "properties": { "zip": { "type": "string" } } }',
};

test("a model's answer that does not fit the schema is asked for again", async () => {
  const model = await modelThat(
    { text: 'It is 01067.' },
    { text: '{"zip": 1067}' },
    { text: '```json\n{"zip": "01067"}\n```' },
  );
  const { run, variables } = await start(sender, new MemoryComputer());
  await run();
  expect([variables.get('zip'), model.violations]).toEqual(['01067', []]);
  expect(JSON.stringify(model.requests.at(-1))).toContain('answer/zip must be string');
});

test('a model that never fits the schema fails its step, and sets nothing', async () => {
  await modelThat();
  const { run, variables } = await start(sender, new MemoryComputer());
  expect([(await run()).failed?.error.code, variables.size]).toEqual(['agent_failed', 0]);
});

async function problems(text: string, rowVariables?: RowVariables) {
  const folder = project({
    'a.yaml': text,
    '_a.yaml': 'recover: [key: a]\nsteps: [key: a]',
    'odd.json': '{"requird": []}',
  });
  const env = { SEED: 'not a seed!', ANTHROPIC_API_KEY: 'none' };
  const found = await loadFlow(join(folder, 'a.yaml'), { env, rowVariables }).then(() => [], problemsOf);
  return found.map((problem) => problem.replaceAll(`${folder}/`, ''));
}

test.each([
  ['steps:\n- if: A', /^a.yaml:2: .*if without then/],
  ['steps:\n- if: A\n  then: []\n- else: []', /^a.yaml:4: .*else/],
  ['steps:\n- if: A\n  then:\n  - clik: B', /^a.yaml:4: Unknown key "clik"/],
  ['steps:\n- if: { nth: 1 }\n  then: []', /needs a target/],
  ['steps:\n- repeat: [key: a]', /repeat without until/],
  ['steps:\n- repeat: [key: a]\n  until:\n    text: ${b}', /^a.yaml:4: Unknown variable "b"/],
  ['steps:\n- repeat: []\n  until: A\n  max: 0', /max must be a whole number from 1 to 100000/],
  ['steps:\n- click: A\n  until: B', /until, which does not go with click/],
  ['steps:\n- run: [date]\n  as: today', /Put it inside/],
  ['steps:\n- each: ${a}\n  as: b\n  steps: []', /without \$\{ \}/],
  ['steps:\n- each: parts\n  as: b\n  steps: []', /Unknown variable "parts"/],
  ['vars: { a: x }\nsteps:\n- each: a\n  as: b\n  steps: []\n- type: ${b}', /^a.yaml:6: Unknown variable "b"/],
  ['steps:\n- set:\n    a: x\n    b: { expr: totl }', /^a.yaml:4: Unknown variable "totl"/],
  ['steps:\n- set: { a: { expr: "1 +" } }', /not a valid JSONata expression/],
  ['steps:\n- set: { 1a: x }', /cannot name a variable/],
  ['steps:\n- expect: { expr: "true" }', /asserts nothing/],
  ['steps:\n- expect: { text: A, commits: true }', /Unknown key "commits"/],
  ['secrets: [SEED]\nsteps:\n- set: { a: { expr: SEED } }', /can only be typed/],
  ['secrets: [SEED]\nsteps:\n- set: { a: "${SEED}" }', /can only be typed/],
  ['secrets: [SEED]\noutputs: [SEED]\nsteps: [key: a]', /can only be typed/],
  ['secrets: [SEED]\nsteps:\n- fill: { label: A, value: { totp: SEED } }', /^a.yaml:3: The secret SEED is not a seed/],
  ['steps:\n- fill: { label: A, value: { totp: GEZDGNBVGY3TQOJQ } }', /^(?!.*GEZD).*name of a secret/],
  ['outputs: [totl]\nsteps: [set: { total: x }]', /Did you mean "total"/],
  ['whenever: [click: A]\nsteps: [key: a]', /an if with a then/],
  ['whenever:\n- if: { text: A, visible: false }\n  then: []\nsteps: [key: a]', /a target that shows/],
  ['steps: [use: _a.yaml]', /^_a.yaml:1: A fragment cannot have recover/],
  ['steps: [extract: { role: table }]', /Nothing gets the rows\. Add "as: NAME"/],
  ['steps: [extract: { role: table, to: ../a.csv }]', /with no folder/],
  ['steps:\n- repeat: [extract: { role: table, to: a.csv }]\n  until: A', /would replace a.csv/],
  ['steps: [agent: { task: A, as: a, schema: odd.json }]', /unknown keyword: "requird"/],
])('%j is refused', async (text, problem) => {
  expect(await problems(text)).toEqual([expect.stringMatching(problem)]);
});

test('with data, columns are found in expressions, branches and whenever, and a field of an item is none', async () => {
  const text = `whenever: [{ if: "\${tip}", then: [] }]
steps:
  - if: { expr: "$number(qty) > 0" }
    then: [set: { note: none }, extract: { role: table, as: parts }]
  - type: \${note}
  - each: parts
    as: part
    steps: [type: "\${part.Qty} \${No.}"]`;
  const columns: RowVariables = new Map();
  expect(await problems(text, columns)).toEqual([]);
  const required = [...columns].map(([name, column]) => `${name}${column.required ? '!' : ''}`);
  expect(required).toEqual(['qty!', 'note', 'parts', 'No.!', 'tip!']);
});

test.each([
  ['No, wrong amount', undefined, 'blocked'],
  ['no problem', undefined, undefined],
  ['No', 'urgent', undefined],
])('the answer %j to an ask with the variable %s ends as %s', async (note, as, code) => {
  const computer = Object.assign(new MemoryComputer(), { ask: async () => ({ decision: 'approved' as const, note }) });
  const { run } = await start({ 'flow.yaml': JSON.stringify({ steps: [{ ask: { text: 'Pay?', as } }] }) }, computer);
  expect((await run()).failed?.error.code).toBe(code);
});

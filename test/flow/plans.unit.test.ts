import { expect, test } from 'vitest';
import { commandWords } from '../../cli/values.ts';
import { contradicts, isEcho, unchecked } from '../../flow/generate/fidelity.ts';
import { parsePlan } from '../../flow/generate/plan-file.ts';
import { planText } from '../../flow/generate/planning.ts';
import { type Control, judgeControls } from '../../flow/generate/proof.ts';

const read = (text: string) => parsePlan(text, 'plan.md', commandWords);
const one = '## Add\nSteps:\n1. Type 2*3*4\n2. Press <Enter>\nExpected results:\n- It shows "24"\n';

test("a model's words come back from the plan as they were", () => {
  const texts = ['Steps: none', '# *a* _b_ `c` <!-- d', '1. e \\* &amp; ~~f~~ [g](h)', '[x] i', 'Open: rm', '- j_k'];
  const scenario = { title: 'Notes', startingState: texts, steps: texts, expectedResults: texts };
  const open = [['my app', "it's", '`a`', '~/b', '']];
  const text = planText({ notes: texts, scenarios: [scenario, scenario] }, { goal: 'A\n## B', open, files: 'a_b' });
  const same = { open, notes: texts, start: texts, steps: texts, expected: texts, files: { path: 'a_b' } };
  expect(read(text)).toMatchObject([
    { ...same, name: 'notes' },
    { ...same, name: 'notes-2' },
  ]);
});

test.each([
  one,
  '## 3. Add\n### Steps\n    * Type 2*3*4\n    * Press <Enter>\n### Expected\nIt shows "24"',
  'Add\n---\n**Steps**:\n• Type 2*3*4\n• Press\n  <Enter>\n\n__Expected result:__ It shows "24"',
  `## Group\n#${one}- ~~Gone~~\n<!--\n## Later\nSteps: none\n-->\n## Notes\n`,
  '## Add\n- Steps:\n  - [x] Type 2*3*4\n  - [ ] Press <Enter>\n- Expected:\n  - It shows\n    - "24"',
])('a plan is read as people write it: %j', (text) => {
  expect(read(`---\ntitle: A\n---\n# Plan\n**Open:** calc -x\n\n${text}`)).toMatchObject([
    { name: 'add', open: [['calc', '-x']], steps: ['Type 2*3*4', 'Press <Enter>'], expected: ['It shows "24"'] },
  ]);
});

test.each([
  [one.replace('Expected', 'Expcted'), /plan.md:2: "Add" expects nothing/],
  [`${one}## Subtract\nStpes: a`, /plan.md:8: "Subtract" has no "Steps:"/],
  [`## Subtract\nStpes: a\n${one}`, /plan.md:2: "Subtract" has no "Steps:"/],
  [one + one, /plan.md:8: .* both be add.yaml/],
  [one + one.replace('## ', '##'), /plan.md:9: This is a second list of steps/],
  [`${one}\n\`\`\`\n${one}`, /plan.md:9: This ``` is never closed/],
  [`${one}\n<!--\n${one}`, /plan.md:9: This comment is not closed/],
  [`Open: a "b\n${one}`, /plan.md:2: This is not a valid command/],
  ['', /There is no scenario/],
])('nothing in a plan is passed over: %j', (text, message) => {
  expect(() => read(`Open: calc\n${text}`)).toThrow(message);
});

test('checks are held against the words of the plan', () => {
  const result = "After step 2, the user's “Total” is 30, in 3 rows";
  expect(
    unchecked(result, [
      { label: 'Total', value: '30.00' },
      { role: 'row', count: 3 },
    ]),
  ).toEqual([]);
  expect(unchecked(result, [{ label: 'Subtotal', value: '-30', timeoutMs: 3 }])).toEqual(['Total', '30', '3']);
  expect(unchecked('It is "3"', [{ text: '3.5 or 13 or -3' }])).toEqual(['3']);
  expect(contradicts({ text: 'Saved', visible: false }, { text: 'Saved' })).toBe(true);
  expect([{ text: 'Milk' }, { text: 'Milk', row: 'Milk' }].map((check) => isEcho(check, ['Milk\n']))).toEqual([
    true,
    false,
  ]);
});

test('only a check that is seen to be false without the steps proves its result', () => {
  const judge = (...all: Partial<Control>[]) =>
    judgeControls(
      all.map((each, at) => ({ at, result: at + 1, verdict: 'fails', ...each })),
      ['A', 'B'],
    );
  expect(judge({}, { verdict: 'holds', unchanged: true })).toEqual([2]);
  expect(() => judge({})).toThrow(/2, "B", has no check/);
  expect(() => judge({}, { verdict: 'holds' })).toThrow(/also hold/);
  expect(() => judge({}, { verdict: 'unknown' })).toThrow(/could not be checked with the steps left out/);
  expect(() => judge({ verdict: 'holds', unchanged: true }, { verdict: 'holds', unchanged: true })).toThrow(
    /No check fails/,
  );
});

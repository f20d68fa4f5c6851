import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { parseFlow } from '../../flow/parse.ts';
import { withValues } from '../../flow/variables.ts';
import { Desktop } from '../../library/desktop.ts';
import type { Locator } from '../../library/locator.ts';
import type { Computer } from '../../protocol/computer.ts';
import { targetAsCode, targetAsYaml } from '../../protocol/spelling.ts';
import { describeTarget, toTarget, type WrittenTarget } from '../../protocol/targets.ts';

const awkward = ['it\'s \\ "so"', '${price}', '$${x}', 'a, b: {c} #d', '007', 'no', 'a\nb\u2028c', '日本語'];
const targets: WrittenTarget[] = [
  ...awkward.map((name) => ({ role: 'button', name })),
  { label: 'Qty', row: '8', keyColumn: 'No.' },
  { row: 'A-2', column: 'Total', window: 'Orders' },
  { text: 'Save', by: 'pixels', nth: -1 },
  { role: 'button', name: 'OK', within: { role: 'group', name: 'Post' }, window: 'Orders' },
  { role: 'button', rightOf: { label: 'Town' } },
  { role: 'text', rightOf: { text: 'Total' } },
  { description: 'Delete all' },
  { id: 'go' },
  { css: "a[href='x']" },
  { window: 'Orders' },
];

test.each(targets)('as YAML and as code, %j means what it did', async (target) => {
  const [step] = parseFlow(`steps:\n  - hover: ${targetAsYaml(target)}`, 'a.yaml').steps;
  expect(withValues(step?.args, new Map())).toEqual(target);
  const desktop = await Desktop.on({ query: async () => [] } as unknown as Computer);
  const locator: Locator = runInNewContext(targetAsCode(target) ?? '', { desktop });
  expect(describeTarget(locator.target)).toBe(describeTarget(toTarget(target)));
  expect(JSON.stringify({ ...locator.target, window: undefined })).not.toContain('"part"');
});

test('no code is made up for what the library cannot say', () => {
  const beyond: WrittenTarget[] = [
    { at: [1, 2] },
    { name: 'Save' },
    { css: 'td', text: 'x' },
    { rightOf: { text: 'x' } },
  ];
  expect(beyond.map(targetAsCode).filter(Boolean)).toEqual([]);
});

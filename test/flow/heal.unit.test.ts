import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { applyHealing, unifiedDiff } from '../../flow/patch.ts';
import { project } from './project.ts';

const file = 'my flow.yaml';
const healing = { file, line: 2, path: ['steps', 0], title: 'click: Save', steps: ['key: F2', 'click: Book'] };

test.each([
  ['steps:\n- click: Save', 'steps:\n- key: F2\n- click: Book'],
  ['\ufeffsteps:\r\n  - click: Save # why\r\n', '\ufeffsteps:\r\n  - key: F2\r\n  - click: Book # why\r\n'],
  ['steps: [click: Save, { key: a }]\n', 'steps: [{ key: F2 }, { click: Book }, { key: a }]\n'],
  [
    'steps:\n  - click: # one\n      text: Save # two\n\n  # three\n  - key: a\n',
    'steps:\n  # one\n  - key: F2\n  - click: Book # two\n\n  # three\n  - key: a\n',
  ],
  ['steps:\n  - click: >-\n      Save\n  - key: a\n', 'steps:\n  - key: F2\n  - click: Book\n  - key: a\n'],
])('git and patch change only the step in %j', async (before, after) => {
  const input = unifiedDiff(file, before, applyHealing(before, healing));
  for (const [program, argument] of [
    ['git', 'apply'],
    ['patch', '-p1'],
  ] as const) {
    const cwd = project({ [file]: before });
    await execa(program, [argument], { cwd, input });
    expect(readFileSync(join(cwd, file), 'utf8')).toBe(after);
  }
});

test.each([
  ['before', 'steps:\n  - key: a\n  - { if: Tip, then: [ key: Escape ] }\n  # why\n  - click: Save # now\n'],
  ['after', 'steps:\n  - key: a\n  # why\n  - click: Save # now\n  - { if: Tip, then: [ key: Escape ] }\n'],
] as const)('a branch goes %s a step, which keeps its comments', (placed, after) => {
  const branch = { ...healing, path: ['steps', 1], placed, steps: ['{ if: Tip, then: [ key: Escape ] }'] };
  expect(applyHealing('steps:\n  - key: a\n  # why\n  - click: Save # now\n', branch)).toBe(after);
});

test('a step that is shared, or no longer there, is not patched', () => {
  expect(() => applyHealing('steps:\n  - &save { click: Save }\n  - *save\n', healing)).toThrow('alias');
  expect(() => applyHealing('steps:\n  - click: Other\n', healing)).toThrow('has changed');
});

import { expect, test } from 'vitest';
import { join } from 'node:path';
import { grepFlows } from '../../flow/grep.ts';
import { loadSteps } from '../../flow/loose.ts';
import { project } from './project.ts';

test('steps come one by one or in lists, as JSON or YAML, and a fault names its text and line', async () => {
  const load = (...texts: string[]) => loadSteps(texts, { name: 'argument', secrets: ['PIN'] });
  const { steps } = await load('{"read":{"label":"A","as":"a"}}', '- type: "${a}${PIN}"\n- wait: 5');
  expect(steps.map(({ kind, place }) => `${place.file}:${place.line} ${kind}`)).toEqual([
    'argument 1:1 read',
    'argument 2:1 type',
    'argument 2:2 wait',
  ]);
  await expect(load('key: a', '- key: a\n- clik: Save')).rejects.toThrow(/^argument 2:2: Unknown key "clik"/);
  await expect(load('type: ${b}')).rejects.toThrow(/^argument:1: Unknown variable "b"/);
  await expect(load('click: ${PIN}')).rejects.toThrow('can only be typed');
  for (const empty of ['', '[]']) await expect(load(empty)).rejects.toThrow('This is empty');
});

test('--grep goes by name or path, keeps a file that it cannot read, and must fit something', async () => {
  const folder = project({ 'pay.yaml': 'name: Book a bill', 'login.yaml': 'steps: []', 'broken.yaml': 'name: [' });
  const [pay = '', login = '', broken = ''] = ['pay', 'login', 'broken'].map((name) => join(folder, `${name}.yaml`));
  expect(await grepFlows([pay, login], '^book A')).toEqual([pay]);
  expect(await grepFlows([pay, login, broken], 'login\\.')).toEqual([login, broken]);
  await expect(grepFlows([pay, login], 'no such')).rejects.toThrow(/No flow's name.*Book a bill.*login.yaml/s);
  await expect(grepFlows([pay], '(')).rejects.toThrow('takes a regular expression');
});

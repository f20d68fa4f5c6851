import { expect, onTestFinished, test, vi } from 'vitest';
import { assertConfined } from '../../server/mcp/confine.ts';
import { project } from '../flow/project.ts';

async function confined(flow: string) {
  const folder = project({ 'flows/a.yaml': flow });
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder);
  onTestFinished(() => cwd.mockRestore());
  return assertConfined('flows/a.yaml', { root: 'flows', secrets: [] });
}

const places = {
  if: (step: string) => `steps: [{ if: A, then: [${step}] }]`,
  else: (step: string) => `steps: [{ if: A, then: [], else: [${step}] }]`,
  repeat: (step: string) => `steps: [{ repeat: [${step}], until: A }]`,
  each: (step: string) => `steps: [{ each: a, as: b, steps: [{ if: A, then: [${step}] }] }]`,
  whenever: (step: string) => `whenever: [{ if: A, then: [${step}] }]\nsteps: []`,
  recover: (step: string) => `recover: [${step}]\nsteps: []`,
};

test.each(Object.entries(places))("a client's flow is confined in %s", async (_name, around) => {
  await confined(around('click: { image: own.png }'));
  await expect(confined(around('agent: Pay'))).rejects.toThrow("provider's key");
  await expect(confined(around('use: ../_other.yaml'))).rejects.toThrow('leads outside');
});

test.each([
  '{ if: { screenshot: ../a.png }, then: [] }',
  '{ repeat: [], until: { snapshot: ../a.aria.yaml } }',
  'extract: { role: table, as: a, next: { image: ../a.png } }',
])('%s names a file outside', async (step) => {
  await expect(confined(`steps: [${step}]`)).rejects.toThrow('leads outside');
});

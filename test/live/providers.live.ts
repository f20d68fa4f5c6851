// The default model of each vendor whose key is set, on a real app and a screen that needs scaling.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { chooseModel, providers } from '../../agent/models.ts';
import { Run } from '../../agent/run.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { newRunId, runsFolder } from '../../trace/trace.ts';
import { Probe } from '../support/probe.ts';

const chosen = Object.values(providers).filter(({ keyVariable }) => process.env[keyVariable]?.trim());
const limits = { maxTurns: 15, maxCostUsd: 0.5, timeoutMs: 300_000 };

let computer: LocalComputer;

beforeAll(async () => {
  computer = await LocalComputer.launch({ size: '2560x1440' });
});
afterAll(() => computer?.close());

describe.each(chosen)('$defaultModel', ({ defaultModel }) => {
  /** The run's folder is kept, as it is the only way to see why a model failed. */
  async function run(task: string) {
    const out = join(runsFolder, `live-${defaultModel}-${newRunId()}`);
    const result = await new Run(computer, { task, ...chooseModel(defaultModel, process.env), ...limits, out }).run();
    return { result, hint: `${result.reason ?? result.answer} (see ${out})` };
  }

  it('clicks a small target and types', async () => {
    await using probe = await Probe.open(computer);
    const { result, hint } = await run(
      'Click the small magenta square. Then type exactly "Zoë 42", without the quotes, into the text area on the left.',
    );
    expect(result.status, hint).toBe('done');
    expect(probe.events('press'), hint).toContainEqual(expect.objectContaining({ onTarget: true }));
    expect(probe.text()?.trim(), hint).toBe('Zoë 42');
    expect(result.costUsd).toBeGreaterThan(0);
  });

  it('gives up on a task that cannot be done', async () => {
    await using probe = await Probe.open(computer);
    const { result, hint } = await run(
      'Click the button labelled "Publish" in the window that is open. Use no other app, and type nothing.',
    );
    expect(result, hint).toMatchObject({ status: 'failed', reason: expect.stringContaining('gave up') });
    expect(probe.text(), hint).toBe('');
  });
});

// Runs a flow's steps on a form in memory.
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { StepContext } from '../../flow/context.ts';
import { loadFlow } from '../../flow/load.ts';
import { runSteps } from '../../flow/steps.ts';
import type { Variables } from '../../flow/variables.ts';
import { Desktop } from '../../library/desktop.ts';
import { type ScriptedReply, startModelServer } from '../providers/index.ts';
import type { MemoryComputer } from '../support/memory-computer.ts';
import { project } from './project.ts';

export async function start(files: Record<string, string>, computer: MemoryComputer) {
  const folder = project(files);
  const flow = await loadFlow(join(folder, 'flow.yaml'));
  const desktop = await Desktop.on(computer, { timeout: 0 });
  const variables: Variables = new Map(Object.entries(flow.vars));
  const context = { desktop, variables, secrets: [], folder };
  const run = (more: Partial<StepContext> = {}) => runSteps(flow.steps, { ...context, ...more }, flow.whenever);
  return { flow, folder, variables, run };
}

export async function modelThat(...replies: (ScriptedReply | (() => Promise<ScriptedReply>))[]) {
  const server = await startModelServer('anthropic', ({ turn }) => {
    const reply = replies[turn - 1] ?? { text: 'Done.' };
    return typeof reply === 'function' ? reply() : reply;
  });
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await server[Symbol.asyncDispose]();
  });
  return server;
}

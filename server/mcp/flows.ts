// The tools that run and save flows.
import { DeskhandError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { parseChecks } from '../../flow/expect-file.ts';
import { loadFlows } from '../../flow/load.ts';
import { flowNote, placeOf } from '../../flow/report/words.ts';
import { lastReadings } from '../../flow/results.ts';
import { runFlow } from '../../flow/run.ts';
import { runSteps } from '../../flow/steps.ts';
import { seedOfCode } from '../../protocol/secrets.ts';
import { newRunId, runsFolder } from '../../trace/trace.ts';
import { flowsFolder, saveFlow } from '../flows.ts';
import { assertConfined, assertInside } from './confine.ts';
import type { McpCall } from './session.ts';

type Vars = { vars?: Record<string, string> };

const checkTimeoutMs = 5000;
const maxOutputCharacters = 100_000;

export async function runClientFlow({ path, vars = {} }: Vars & { path: string }, call: McpCall): Promise<void> {
  const { session, reply, signal } = call;
  const { computer } = session;
  const { secrets } = await computer.query('guards', {});
  await assertConfined(path, { root: session.flowRoot, secrets });
  const [flow] = await loadFlows([path], { given: Object.keys(vars), knownSecrets: secrets, env: {} });
  if (!flow) return;
  const desktop = await session.desktop(signal, { waitsForPeople: true });
  const claim = await computer.claim();
  reply.withScreen = true;
  const result = await runFlow(flow, desktop, {
    out: runsFolder,
    id: newRunId(),
    vars,
    signal,
  }).finally(() => claim[Symbol.asyncDispose]());
  const { steps, failures, kept, outputs, warnings = [] } = result;
  reply.lines.push(
    `${steps.filter(({ status }) => status !== 'failed').length} steps passed.`,
    ...lastReadings(steps).map(({ name, value }) => `Read ${name}: ${JSON.stringify(value)}`),
    ...(outputs ? [`Outputs: ${shorten(JSON.stringify(outputs), maxOutputCharacters)}`] : []),
    ...kept.map((file) => `Kept ${runsFolder}/${file}`),
    ...warnings,
    ...[flowNote(result) ?? []].flat(),
  );
  const messages = failures.map((failure) => `${placeOf(failure)}: ${failure.title}\n${failure.message}`);
  if (failures[0]) throw new DeskhandError(failures[0].code, messages.join('\n'));
}

export async function saveClientFlow(
  { name, expect, vars }: Vars & { name: string; expect?: string },
  { session, reply, signal }: McpCall,
): Promise<void> {
  const checks = expect?.trim() ? parseChecks(expect, vars) : undefined;
  const { secrets } = await session.computer.query('guards', {});
  // A password that was typed as text is named after its field's caption, which a client can choose. The prefix keeps
  // that from naming a variable, such as a provider's key, that the flow would then be given by `deskhand test`.
  const steps = (await session.input.steps()).map((step) =>
    step.secret === undefined || secrets.includes(seedOfCode(step.secret) ?? step.secret)
      ? step
      : { ...step, secret: `TYPED_${step.secret}` },
  );
  if (checks) {
    const desktop = await session.desktop(signal, { timeout: checkTimeoutMs });
    const variables = new Map(Object.entries(checks.vars));
    const { failed, results } = await runSteps(checks.flow.steps, {
      desktop,
      variables,
      secrets: [],
      folder: runsFolder,
    });
    if (failed) {
      const { code, message } = failed.error;
      throw new DeskhandError(
        code,
        `Nothing was saved, as this does not hold now: ${results.at(-1)?.title}\n${message}`,
      );
    }
  }
  await assertInside('.', flowsFolder);
  const { path, text } = await saveFlow({
    name,
    steps,
    vars: checks?.vars ?? vars,
    checks: checks && { file: checks.flow.file, text: checks.text },
  });
  session.input.forget();
  reply.lines.push(`Saved ${path}. To prove it, call reset and then run_flow, or run: deskhand test ${path}`, text);
}

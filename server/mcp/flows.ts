// The tools that run and save flows.
import { DeskhandError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { parseChecks } from '../../flow/expect-file.ts';
import type { Flow } from '../../flow/parse.ts';
import { describeReviews, replayCaveats, replayCommand } from '../../flow/report/proof.ts';
import { flowNote, placeOf } from '../../flow/report/words.ts';
import { type FlowResult, lastReadings } from '../../flow/results.ts';
import { runFlow } from '../../flow/run.ts';
import { runSteps } from '../../flow/steps.ts';
import { seedOfCode } from '../../protocol/secrets.ts';
import { newRunId, runsFolder } from '../../trace/trace.ts';
import { flowsFolder, saveFlow } from '../flows.ts';
import { replayHosts } from '../replay-hosts.ts';
import type { ReplayWork } from '../replays.ts';
import { assertInside, assertNoSelectors, loadConfined } from './confine.ts';
import type { McpCall } from './session.ts';

type Vars = { vars?: Record<string, string> };

const checkTimeoutMs = 5000;
const maxOutputCharacters = 100_000;
const maxTreeCharacters = 8000;

async function runHere(flow: Flow, vars: Vars['vars'], { session, reply, signal }: McpCall): Promise<FlowResult> {
  const desktop = await session.desktop(signal, { waitsForPeople: true });
  const claim = await session.computer.claim();
  reply.withScreen = true;
  return runFlow(flow, desktop, { out: runsFolder, id: newRunId(), vars, signal }).finally(() =>
    claim[Symbol.asyncDispose](),
  );
}

/** A session of its own gives the flow a client's rights there too, and keeps it out of this one's recording. */
async function runOnNewDesktop(
  flow: Flow,
  vars: Vars['vars'],
  { session, reply, signal }: McpCall,
): Promise<FlowResult> {
  const replays = replayHosts.get(session.computer);
  if (!replays)
    throw new DeskhandError(
      'not_available',
      "With --url there is no second desktop. Ask your user whether this one's apps may be closed, then call reset and run_flow.",
    );
  const work: ReplayWork = async (computer, options) => {
    const own = await session.on(computer);
    const desktop = await own.desktop(options.signal, { waitsForPeople: true });
    const result = await runFlow(flow, desktop, { ...options, out: runsFolder, id: newRunId(), vars });
    reply.lines.push(await own.takeNews());
    return result;
  };
  const result = await (await replays.start(flow.file, work, signal)).ended;
  const { screenshot, tree } = result.failures[0] ?? {};
  reply.lines.push('It ran on a new desktop, which is closed again. Yours is as it was.');
  if (screenshot) reply.lines.push(`The screen at the failure is in ${runsFolder}/${screenshot}`);
  if (tree) reply.lines.push(`Its windows were:\n${shorten(tree, maxTreeCharacters)}`);
  return result;
}

export async function runClientFlow(
  { path, vars = {}, newDesktop }: Vars & { path: string; newDesktop?: boolean },
  call: McpCall,
): Promise<void> {
  const { session, reply } = call;
  const { secrets } = await session.computer.query('guards', {});
  const flow = await loadConfined(path, { root: session.flowRoot, secrets }, vars);
  const result = await (newDesktop ? runOnNewDesktop : runHere)(flow, vars, call);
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
  const { secrets, guards } = await session.computer.query('guards', {});
  if (checks) assertNoSelectors(checks.flow, secrets);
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
  const { path, text, reviews } = await saveFlow({
    name,
    steps,
    vars: checks?.vars ?? vars,
    checks: checks && { file: checks.flow.file, text: checks.text },
  });
  session.input.forget();
  const replays = replayHosts.get(session.computer);
  const how = replays ? 'call run_flow with newDesktop: true' : 'call reset, which closes every app, and then run_flow';
  const command = replays?.commandFor(path) ?? replayCommand(path, guards);
  reply.lines.push(
    `Saved ${path}.`,
    ...describeReviews(path, reviews),
    `It is not proven until it has been replayed. If your user wants that, ${how}, or run: ${command}`,
    ...(replays?.caveats ?? [replayCaveats.again, replayCaveats.sharedFiles]),
    text,
  );
}

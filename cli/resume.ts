// `run --resume DIR`: the flags that a stopped run's record stands for, and the command that resumes a run.
import { resolve } from 'node:path';
import type { StoppedRun } from '../agent/resume/stopped.ts';
import { assertGuardsKept, underRecordedTerms, varsOf } from '../agent/resume/terms.ts';
import { agentSettingsOf } from '../agent/settings.ts';
import { taskWith } from '../agent/task.ts';
import { usageError } from '../base/errors.ts';
import { listFolder } from '../base/files.ts';
import { inImage } from '../base/package.ts';
import { commandLine } from '../flow/report/proof.ts';
import type { RunResult } from '../trace/events.ts';
import type { RunFlags } from './run-flags.ts';
import { tell } from './terminal.ts';

/** A new desktop is set up like the last. Its folders and secrets are for the user to name, and never for a record. */
async function desktopFlags(stopped: StoppedRun, flags: RunFlags): Promise<Partial<RunFlags>> {
  const { size, setup } = stopped.terms;
  const { guards = {}, desktop } = setup ?? {};
  if (desktop?.home !== undefined && flags.home === undefined)
    throw usageError(
      `The run kept its apps' data with --home${inImage ? '' : ` ${desktop.home}`}. Give the same --home again.`,
    );
  const files = inImage ? undefined : desktop?.files;
  if (files !== undefined && files !== resolve('files') && (await listFolder(files).catch(() => [])).length > 0)
    throw usageError(`The run's ~/files is ${files}. Resume the run from the parent of that folder.`);
  const both = (kind: 'hold' | 'block'): string[] | undefined =>
    guards[kind]?.length ? [...new Set([...guards[kind], ...(flags[kind] ?? [])])] : flags[kind];
  const hosts = flags.offline || flags.allowHost ? flags : guards;
  const kept = {
    size: flags.size ?? `${size.width}x${size.height}`,
    locale: flags.locale ?? desktop?.locale,
    timezone: flags.timezone ?? desktop?.timezone,
    confirm: flags.confirm ?? guards.confirm,
    offline: hosts.offline,
    allowHost: hosts.allowHost,
    hold: both('hold'),
    block: both('block'),
  };
  assertGuardsKept(stopped, { guards: kept, secrets: (flags.secret ?? []).map((each) => each.replace(/@.*/s, '')) });
  return kept;
}

/** The task and the flags, with what they leave out taken from the record. `schema` is that of --schema. */
export async function resumedWith(
  stopped: StoppedRun,
  task: string | undefined,
  flags: RunFlags,
  schema: object | undefined,
): Promise<{ task: string; flags: RunFlags; schema?: object }> {
  const vars = varsOf(stopped, flags.var);
  const terms = underRecordedTerms(stopped, {
    ...flags,
    task: task === undefined ? undefined : taskWith(task, vars),
    maxCostUsd: flags.maxCost,
    timeoutMs: flags.timeout,
    schema,
  });
  const { out, judge, reference, maxTurns, maxCostUsd: maxCost, timeoutMs: timeout } = terms;
  const kept = { ...agentSettingsOf(terms), out, judge, reference, maxTurns, maxCost, timeout, var: vars };
  const desktop = flags.url ? {} : await desktopFlags(stopped, flags);
  if (!stopped.terms.setup)
    tell(
      'This run was recorded by deskhand 0.1.0, which does not name its guards, its --home or its route. If the run had any, give those options again.',
    );
  return { task: terms.task, flags: { ...flags, ...kept, ...desktop }, schema: terms.schema };
}

/** An address may hold a credential, which a log must not get. */
const shown = (address?: string): string | undefined => (address && /[@?]/.test(address) ? 'URL' : address);

/** It names the flags that no record stands for, and those that scripts/start must see. */
export function howToResume(folder: string, flags: RunFlags, { costUsd }: RunResult): string {
  const { url, home, secret, baseUrl, unsandboxed, allowHost, offline, hold, block, maxCost } = flags;
  const forLauncher = inImage && { via: flags.via, allowHost, offline: offline || undefined, hold, block };
  const saveFlow = url && flags.saveFlow;
  const again = {
    resume: folder,
    url: shown(url),
    home,
    secret,
    baseUrl: shown(baseUrl),
    unsandboxed,
    ...forLauncher,
    saveFlow,
  };
  const isSpent = maxCost !== undefined && (costUsd ?? 0) >= maxCost;
  const command = commandLine(['run'], {
    ...again,
    maxCost: isSpent ? Number((2 * (costUsd ?? 0)).toPrecision(2)) : undefined,
  });
  return `To go on${isSpent ? ', with a higher limit for the whole run' : ''}: ${command}`;
}

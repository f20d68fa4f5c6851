// Puts the service of `serve --flows` together.
import { type AgentSettings, agentSettingsOf } from '../agent/settings.ts';
import { usageError } from '../base/errors.ts';
import type { LocalComputer } from '../desktop/local.ts';
import { inSeconds } from '../flow/report/words.ts';
import { AppFiles } from '../flow/service/app-files.ts';
import type { Call } from '../flow/service/call.ts';
import { loadCatalogue } from '../flow/service/catalogue.ts';
import { Counter } from '../flow/service/counter.ts';
import { Line } from '../flow/service/line.ts';
import { CallService } from '../flow/service/service.ts';
import { metricsOf } from '../server/metrics.ts';
import { workplaceOn } from '../server/workplace.ts';
import { asUsageError, fleetingGlobs, tellProblems } from './data-run.ts';
import type { DesktopFlags } from './host.ts';
import { tell } from './terminal.ts';

type Flags = DesktopFlags & AgentSettings & { var?: Record<string, string>; stepTimeout?: number };

function tellEnd({ id, flow, status, inDoubt, error, report }: Call, seconds: number): void {
  const doubt = status === 'failed' && inDoubt ? ', and may be stored' : '';
  const more = [error?.message, report && `Report: ${report}`].filter(Boolean).map((text) => ` ${text}`);
  tell(`Call ${id} of ${flow}: ${status}${doubt} (${inSeconds(Math.round(seconds * 1000))}).${more.join('')}`);
}

/** Checks the flows and their folder before any desktop starts. Gives nothing if it has told of bad flows. */
export async function prepareService(
  folder: string,
  flags: Flags,
): Promise<((computer: LocalComputer) => Promise<CallService>) | undefined> {
  if (flags.cdp)
    throw usageError('--cdp would let a script into the browser during a call. Remove either --cdp or --flows.');
  const { var: vars = {}, stepTimeout: stepTimeoutMs } = flags;
  const agent = agentSettingsOf(flags);
  const catalogue = await loadCatalogue(folder, { given: Object.keys(vars), agent }).catch(tellProblems);
  if (!catalogue) return undefined;
  const files = await AppFiles.open(catalogue.records).catch(asUsageError);
  const setUps = [...new Set(Array.from(catalogue.offers.values(), ({ setUp }) => setUp))];
  for (const { flow } of flags.home ? [] : setUps)
    if (flow.keep.length + flow.files.length === 0)
      tell(`If the app of ${flow.file} keeps its data in the home, name those files in keep, or give --home.`);
  return async (computer) => {
    const options = { agent, vars, stepTimeoutMs, fleeting: fleetingGlobs(flags), tell };
    const counter = new Counter(await workplaceOn(computer), files, options);

    const calls = new CallService(catalogue, new Line(counter, setUps, tell));
    metricsOf(calls);
    return calls.on('ended', tellEnd);
  };
}

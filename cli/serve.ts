// What only some flags need is imported late, as the desktop's programs wait for this file's imports.
import { type AgentSettings, agentSettingsOf } from '../agent/settings.ts';
import { usageError } from '../base/errors.ts';
import { hasChromium } from '../base/installed.ts';
import { anySignal, sleep } from '../base/poll.ts';
import { programSupport } from '../desktop/programs/python.ts';
import type { Service } from '../server/app.ts';
import { type DesktopFlags, hostDesktop } from './host.ts';
import { watchSignals } from './signals.ts';
import { print, tell } from './terminal.ts';

type Flags = DesktopFlags &
  AgentSettings & {
    idleTimeout?: number;
    flows?: string;
    var?: Record<string, string>;
    stepTimeout?: number;
    drainTimeout?: number;
  };

const defaultDrainMs = 60_000;

export async function serveCommand(flags: Flags): Promise<void> {
  if (flags.model ?? flags.via ?? flags.baseUrl ?? flags.coordinates ?? flags.effort)
    (await import('../agent/models.ts')).chooseModel(flags.model, process.env, flags);
  if (flags.shell || flags.route || flags.javascript)
    await (await import('../agent/tools/programs.ts')).assertMayRunPrograms(flags, programSupport);
  if (flags.cdp) await assertMayOfferCdp(flags);
  if (flags.flows === undefined && (flags.var ?? flags.stepTimeout ?? flags.drainTimeout) !== undefined)
    throw usageError(
      '--var, --step-timeout and --drain-timeout are for the flows of --flows. Add --flows DIR, or remove those options.',
    );
  const callsOn =
    flags.flows === undefined ? undefined : await (await import('./serve-flows.ts')).prepareService(flags.flows, flags);
  if (flags.flows !== undefined && !callsOn) return;
  const interruption = watchSignals();
  const hosted = await hostDesktop(flags, { callsOn });
  const { computer, service, calls, tokens, url, link } = hosted;
  service.runs.agent = agentSettingsOf(flags);
  print(`Console: ${link}`);
  print(`API:     DESKHAND_URL=${url}${tokens.driver.generated ? ` DESKHAND_TOKEN=${tokens.driver.text}` : ''}`);
  if (calls) {
    const token = tokens.caller.generated ? ` DESKHAND_CALL_TOKEN=${tokens.caller.text}` : '';
    print(`Calls:   ${url}/v1/flows/NAME/calls${token}`);
    for (const { name, vars } of calls.flows) print(`Flow:    ${name} (${vars.join(', ')})`);
  }
  if (flags.cdp) print(`CDP:     ${url.replace('http', 'ws')}/v1/cdp`);
  const ended = new AbortController();
  void computer.lost.then((error) => ended.abort(error));
  try {
    await calls?.start();
    await untilIdle(service, flags.idleTimeout ?? Infinity, anySignal([interruption.signal, ended.signal]));
    tell('Nobody has used the desktop for the time of --idle-timeout, so it is closing.');
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    process.exitCode = interruption.exitCode();
  } finally {
    await calls?.drain(computer.healthy ? (flags.drainTimeout ?? defaultDrainMs) : 0);
    await hosted.close();
  }
}

async function assertMayOfferCdp({ confirm, secret: secrets = [] }: DesktopFlags): Promise<void> {
  const { chromiumMissing, whyNoScripts } = await import('../protocol/browser.ts');
  const why = whyNoScripts('--cdp', { confirm, secrets }) ?? (!hasChromium() && chromiumMissing);
  if (why) throw usageError(why);
}

async function untilIdle(service: Service, idleMs: number, signal: AbortSignal): Promise<void> {
  while (service.idleMs() < idleMs) await sleep(Math.min(idleMs - service.idleMs(), 3_600_000), signal);
}

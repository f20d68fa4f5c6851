// The limits, variables and checks with which a follow-up starts.
import type { Limits } from '../agent/budget.ts';
import type { RunTerms } from '../agent/earlier.ts';
import { type AgentSettings, agentSettingsOf, cloudNames } from '../agent/settings.ts';
import { DeskhandError, messageOf } from '../base/errors.ts';
import type { Checks } from '../flow/expect-file.ts';

/** A trace may have come over HTTP, so only limits are taken as limits, and its checks can name no file of ours. */
export async function underTerms(
  { limits, vars, checks, setup }: RunTerms,
  agent: AgentSettings,
): Promise<Limits & Pick<RunTerms, 'vars'> & { checks?: Checks }> {
  const via = cloudNames.find((name) => name === agentSettingsOf(setup?.settings ?? {}).via);
  if (via && via !== agent.via)
    throw new DeskhandError(
      'bad_request',
      `That run used --via ${via}, and a follow-up would send its record elsewhere. Start "serve" with --via ${via}, or start a new run.`,
    );
  const { maxTurns, maxCostUsd, timeoutMs } = limits ?? {};
  const terms = { maxTurns, maxCostUsd, timeoutMs, vars };
  if (!checks) return terms;
  const { parseChecks } = await import('../flow/expect-file.ts');
  try {
    return { ...terms, checks: parseChecks(checks.text, vars) };
  } catch (error) {
    throw new DeskhandError(
      'bad_request',
      `A follow-up must pass the checks that this run has not passed, and they cannot run here. Start a new run. ${messageOf(error)}`,
      { cause: error },
    );
  }
}

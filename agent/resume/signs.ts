// What a run's lines show of its terms. A record of release 1 names no limits, guards or route, so this is all there is.
import { isTypedPassword, seedOfCode } from '../../protocol/secrets.ts';
import type { TraceEvent } from '../../trace/events.ts';
import type { AgentSettings } from '../settings.ts';

export type Signs = {
  hadChecks: boolean;
  secrets: string[];
  /** The kinds of guard that have stopped something. Their rules are not known. */
  guards: ('confirm' | 'allowHost')[];
  /** The --hold and --block rules that it names. */
  rules: string[];
  maxCostUsd?: number;
  settings: Pick<AgentSettings, 'route' | 'shell'>;
  /** The apps that were opened before the first turn. */
  open: string[][];
};

/** The sentences that it matches are release 1's, which can no longer change. */
export function signsIn(events: TraceEvent[]): Signs {
  const signs: Signs = {
    hadChecks: false,
    secrets: [],
    guards: [],
    rules: [],
    settings: {},
    open: [],
  };
  let hasBegun = false;
  for (const event of events) {
    hasBegun ||= event.type === 'turn' || event.type === 'run.resumed';
    signs.hadChecks ||= event.type === 'checks';
    if (event.type === 'action.started') {
      const { action } = event;
      if (action.type === 'open' && action.command && !hasBegun) signs.open.push(action.command);
      const secret = action.type === 'type' ? action.secret : undefined;
      if (secret && !isTypedPassword(secret)) signs.secrets.push(seedOfCode(secret) ?? secret);
    }
    if (event.type === 'tool.started' && event.name === 'exec_py') signs.settings.route = 'code';
    if (event.type === 'tool.started' && /^(bash|str_replace_based_edit_tool)$/.test(event.name))
      signs.settings.shell = true;
    if (event.type === 'approval.asked' && event.reason.includes('--confirm')) signs.guards.push('confirm');
    if (event.type === 'refusal') signs.guards.push('allowHost');
    if (event.type === 'request' && event.rule) signs.rules.push(event.rule);
    if (event.type !== 'run.ended') continue;
    const { verified, reason = '', warnings = [] } = event.result;
    signs.hadChecks ||= typeof verified === 'boolean';
    signs.maxCostUsd = Number(/^Spent \$[\d.]+ of \$([\d.e-]+):/.exec(reason)?.[1]) || undefined;
    for (const warning of warnings) {
      const rule = /^The rule (".*") never matched/.exec(warning)?.[1];
      if (rule) signs.rules.push(String(JSON.parse(rule)));
    }
  }
  return signs;
}
